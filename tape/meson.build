sources += files(
  'gesture.c',
  'guard.c',
  'import.c',
  'player.c',
  'reader.c',
  'record.c',
  'sketch.c',
  'store.c',
  'writer.c',
)
