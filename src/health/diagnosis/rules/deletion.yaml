# Something protects the resource, or still needs it.
rules:
  - id: deletion-protected
    cause: deletion-blocked
    whoActs: platform
    ifTraced: requester
    rank: decisive
    summary: '{resource} is protected against deletion. Lift the protection first, if it is meant to go.'
    codes: [ScopeLocked, '*TerminationProtected', '*DeletionProtected', protectedInstance]
    patterns:
      - '(disable|turn off|without setting) (the )?.?delet(e|ion).?protection'
      - 'delet(e|ion).?protection\S* (is )?(currently )?(enabled|activated|set to true|is on)'
      - 'delet(e|ion).?protection\S* (\S+ ){0,3}(to |= ?).?false'
      - '(cannot|can.t|unable to) (delete|destroy) (a )?protected|protected (against|from) deletion'
      - 'termination protection|disableApiTermination|without .?force_destroy|\ba lien\b'
      - 'final.?snapshot.?identifier.? is required|FinalDBSnapshotIdentifier is required'
    unless: ['(create|update) failed: .*(InvalidParameter|Unsupported argument)']
    fields: ['*protect*']

  - id: address-in-use
    cause: deletion-blocked
    whoActs: platform
    # AWS answers as if a right were lacking while a service of its own holds the address.
    rank: decisive
    summary: >-
      {resource} cannot be released while a NAT gateway or a load balancer holds it. It goes once
      that is gone.
    patterns:
      - '(disassociat|releas|detach|delet)\w* ?(\S+ ){0,3}(EIP|Elastic IP|Address|Network ?Interface)\b.*\bAuthFailure'
      - 'not allowed to manage .ela-attach. attachments'
    unless: ['validate the provided access credentials']

  - id: still-in-use
    cause: deletion-blocked
    whoActs: platform
    summary: '{resource} cannot be deleted while something uses it or lies in it. Remove that first.'
    codes: [
      # AWS
      DependencyViolation, DeleteConflict, '*NotEmpty', CannotDelete, '*.InUse', ClusterContains*,
      '*DistributionNotDisabled', ExistingVpcEndpointConnections, LastVPCAssociation, WAFAssociatedItem,
      # Google Cloud
      resourceInUse*, RESOURCE_IN_USE_BY_ANOTHER_RESOURCE, containerNotEmpty,
      # Azure
      '*CannotBeDeleted*', '*InUseBy*', CannotDeleteResource, '*DeletionBlocked',
      NicReservedForAnotherVm,
    ]
    patterns:
      - 'in.use by|is (already|still|currently) being used by|is (still|currently) in use\.?$'
      - 'has (a )?dependen(t object|t resource|cies)'
      - '(delet|destroy|uninstall)\w*:? .*(\bin use\b|InUse|not empty|non-?empty|still (contains|has|have|using|used|attached|associated|referenced|a member|members)|has \w+ attached|depends? on it)'
      - 'Blocking deletion while usages still exist'
      - '(failed to|cannot) delete .*FinalDBSnapshot|delete failed.*final.?snapshot.*'
      - '(delete failed|failed to delete|deleting).*\b(has|have|is|are) (\w+ ){0,3}(attached|associated|referenced|nested resources|child resources)'
      - 'must (first )?(delete|detach|remove|disassociate|deregister) [^:]* (first|before)|before nested resources are deleted'
    unless: ['create failed|CreateFailure|CannotCreateExternal|failed to install']

  - id: cannot-delete
    cause: deletion-blocked
    whoActs: platform
    rank: general
    summary: The cloud refuses to delete {resource}. Its message says what stands in the way.
    patterns:
      - '(cannot|can.t|can not|may not|could not) be (deleted|dropped|removed|destroyed|terminated).*|waiting for .*finalizers?'
      - '(cannot|can.t|can not|unable to) (delete|destroy|remove) [^:]*\b(because|while|until|unless|since|when|with|that|last|default)\b.*'
      - '(you (cannot|can.t|may not)|not allowed to) delete.*|deletion (of \S+ )?is not (allowed|permitted)'
      - '(cannot delete|delete failed).*operation is not valid for .*'

  - id: delete-refused
    cause: deletion-blocked
    whoActs: platform
    rank: fallback
    summary: The cloud refuses to delete {resource} as it is. Its message says why.
    patterns:
      - '((delete|destroy) failed|failed to delete|error,? (when |while )?deleting).*(\b(status ?(code)?|error|code|response)[ :=]+(400|409|412)\b|failed.?precondition|Error code 9,|OperationNot(Allowed|Permitted)).*'
