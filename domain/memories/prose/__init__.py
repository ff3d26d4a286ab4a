"""Reads what plain English says of fields, by rules that pass over whatever is in doubt."""
