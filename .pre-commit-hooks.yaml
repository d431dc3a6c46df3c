- id: scorecard-lint
  name: scorecard lint
  description: List every error in the cards and in scorecard.yaml. Runs no criterion.
  entry: scorecard lint
  language: python
  files: ^(cards/[^/]+\.ya?ml|scorecard\.yaml)$
  require_serial: true
