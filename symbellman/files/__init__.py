"""Problems in and out of files."""
