"""The jobs that read documents and embed text."""
