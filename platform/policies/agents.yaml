# An example: what an agent may ask for, but not get without a person.
- name: agent-in-production
  # The old object counts too, or an agent could first take the word "production" away.
  when: >-
    caller.isAgent &&
    (resource.?namespace.orValue('').matches('(^|-)prod(uction)?(-|$)') ||
    [object, oldObject].exists(it, it.?spec.?environment.orValue('') == 'production'))
  effect: require-approval
  message: an agent's change in production needs a person

- name: agent-deletes
  match:
    actions: [delete]
  when: caller.isAgent
  effect: require-approval
  message: an agent's deletion needs a person
