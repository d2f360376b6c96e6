# An example: put your own regions under params.
name: allowed-regions
match:
  actions: [create, update]
# What is elsewhere already can still be changed, as long as it stays where it is.
when: >-
  has(resource.region) && !(resource.region in params.regions) &&
  (oldObject == null || oldObject.?spec.?region != object.?spec.?region)
effect: deny
field: spec.region
message: this region is not one that we use
messageExpression: "'must be one of ' + params.regions.join(', ')"
params:
  regions: [eu-west-1, eu-central-1, us-east-1, us-west-2, europe-west1, westeurope]
