- id: rainman-check
  name: rainman check
  description: Fail on a malformed shared memory or a secret in one, and warn of stale citations.
  entry: rainman check
  language: python
  files: (?i)^\.rainman/(config\.json|memories/[^/]+\.json)$
  types: []  # symbolic links too, which are reported
  require_serial: true
