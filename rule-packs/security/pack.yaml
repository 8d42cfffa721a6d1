version: 1
description: Security holes that any program can have.
conventions:
  recommended:
    - Never put request values into SQL, shell commands, file paths or HTML unchecked; make secrets with crypto.
    - Start programs with execFile or spawn and no shell; keep tokens out of web storage and values out of innerHTML.
