- id: tlayout-check
  name: tlayout check
  description: 'Check the tensor layout assertions in .tl files, and in Python files that have "# tlayout:" comments.'
  entry: tlayout check --only-marked
  language: golang
  files: '(?i)\.(tl|py|ipynb)$'
  # One run sees all the files, so there is one closing count.
  require_serial: true
