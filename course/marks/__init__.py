"""Where each student stands: lateness, records and the export. Reading them writes nothing."""
