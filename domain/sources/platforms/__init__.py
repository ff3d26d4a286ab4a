"""What the importers of Kubernetes, AWS and Entra share."""
