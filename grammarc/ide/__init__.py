"""What an editor asks about source, as plain functions that know nothing of any protocol."""
