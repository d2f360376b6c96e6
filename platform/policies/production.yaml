# An example. Production is what says so in its spec, or lives in a namespace with such a name.
- name: production-multi-az
  match:
    products: [postgresdatabase.platform.example.com]
    actions: [create, update]
  when: &single-zone-in-production >-
    (object.?spec.?environment.orValue('') == 'production' ||
    resource.?namespace.orValue('').matches('(^|-)prod(uction)?(-|$)')) &&
    (!object.?spec.?highAvailability.orValue(true) || object.?spec.?replicas.orValue(1) < 1)
  effect: deny
  field: spec.highAvailability
  message: a production database has to run in several zones
  hint: set it to true, or leave it out

- name: production-cache-multi-az
  match:
    products: [valkeycache.platform.example.com]
    actions: [create, update]
  when: *single-zone-in-production
  effect: deny
  field: spec.replicas
  message: a production cache needs a replica in another zone
  hint: set it to 1 or more
