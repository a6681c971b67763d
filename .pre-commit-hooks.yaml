- id: tlayout-check
  name: tlayout check
  description: Check the tensor layout assertions in .tl files.
  entry: tlayout check
  language: golang
  files: '(?i)\.tl$'
  # One run sees all the files, so there is one closing count.
  require_serial: true
