# An example: cheap development resources merge by themselves, and go again when they expire.
# Give the teams quotas before you turn it on.
- name: small-development
  match:
    actions: [create, update]
  when: >-
    !resource.?namespace.orValue('').matches('(^|-)prod(uction)?(-|$)') &&
    [object, oldObject].all(it, it == null || it.?spec.?environment.orValue('') == 'development') &&
    has(cost.monthly) && cost.monthly <= params.monthly
  effect: auto-merge
  params:
    monthly: 100

- name: expired-development
  match:
    actions: [delete]
  when: >-
    'claimdesk:expiry' in caller.groups &&
    !resource.?namespace.orValue('').matches('(^|-)prod(uction)?(-|$)') &&
    oldObject.?spec.?environment.orValue('') == 'development'
  effect: auto-merge
