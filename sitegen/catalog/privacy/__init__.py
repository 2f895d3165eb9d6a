"""What must not be published: environment values, row values, personal data and error text."""
