"""What is said about memories: filters, records, marks and sameness."""
