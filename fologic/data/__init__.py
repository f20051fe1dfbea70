"""Files, tables, splits and writers, whatever they hold."""
