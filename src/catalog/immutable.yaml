# Paths below spec.forProvider that a provider will not change in place, whatever the value, by Kind.group.
# Follows ForceNew and RequiresReplace in terraform-provider-aws, -azurerm and -google, and provider-sql.

# AWS
Certificate.acmpca.aws.upbound.io: [apiPassthrough, certificateAuthorityArn,
  certificateSigningRequestSecretRef, signingAlgorithm, templateArn, validity]
CertificateAuthority.acmpca.aws.upbound.io: [certificateAuthorityConfiguration, keyStorageSecurityStandard,
  type]
CertificateAuthorityCertificate.acmpca.aws.upbound.io: [certificateAuthorityArn, certificateChainSecretRef,
  certificateSecretRef]
EIP.ec2.aws.upbound.io: [address, domain, ipamPoolId, networkBorderGroup, publicIpv4Pool]
LaunchTemplate.ec2.aws.upbound.io: [name]
NATGateway.ec2.aws.upbound.io: [allocationId, connectivityType, privateIp, subnetId]
Route.ec2.aws.upbound.io: [destinationCidrBlock, destinationIpv6CidrBlock, destinationPrefixListId,
  routeTableId]
RouteTable.ec2.aws.upbound.io: [vpcId]
RouteTableAssociation.ec2.aws.upbound.io: [gatewayId, subnetId]
SecurityGroup.ec2.aws.upbound.io: [description, name, vpcId]
SecurityGroupIngressRule.ec2.aws.upbound.io: [securityGroupId]
Subnet.ec2.aws.upbound.io: [availabilityZone, availabilityZoneId, cidrBlock, ipv4IpamPoolId,
  ipv4NetmaskLength, ipv6IpamPoolId, ipv6Native, ipv6NetmaskLength, outpostArn, vpcId]
VPC.ec2.aws.upbound.io: [cidrBlock, ipv4IpamPoolId, ipv4NetmaskLength]
AccessEntry.eks.aws.upbound.io: [clusterName, principalArn, type]
AccessPolicyAssociation.eks.aws.upbound.io: [accessScope, clusterName, policyArn, principalArn]
Addon.eks.aws.upbound.io: [addonName, clusterName, namespaceConfig]
Cluster.eks.aws.upbound.io: [accessConfig.bootstrapClusterCreatorAdminPermissions, bootstrapSelfManagedAddons,
  kubernetesNetworkConfig.ipFamily, kubernetesNetworkConfig.serviceIpv4Cidr,
  outpostConfig.controlPlaneInstanceType, outpostConfig.controlPlanePlacement.groupName, roleArn]
NodeGroup.eks.aws.upbound.io: [amiType, capacityType, clusterName, diskSize, instanceTypes, launchTemplate.id,
  launchTemplate.name, nodeRoleArn, remoteAccess, subnetIds]
PodIdentityAssociation.eks.aws.upbound.io: [clusterName, namespace, serviceAccount]
ParameterGroup.elasticache.aws.upbound.io: [description, family, name]
ReplicationGroup.elasticache.aws.upbound.io: [atRestEncryptionEnabled, dataTieringEnabled, durability,
  globalReplicationGroupId, kmsKeyId, networkType, port, securityGroupNames, snapshotArns, snapshotName,
  subnetGroupName]
Accelerator.globalaccelerator.aws.upbound.io: [ipAddresses]
EndpointGroup.globalaccelerator.aws.upbound.io: [endpointGroupRegion, listenerArn]
Listener.globalaccelerator.aws.upbound.io: [acceleratorArn]
OpenIDConnectProvider.iam.aws.upbound.io: [url]
Role.iam.aws.upbound.io: [path]
Key.kms.aws.upbound.io: [customKeyStoreId, customerMasterKeySpec, keyUsage, multiRegion, xksKeyId]
Cluster.rds.aws.upbound.io: [availabilityZones, clusterScalabilityType, databaseName, dbSubnetGroupName,
  dbSystemId, engine, engineMode, kmsKeyId, masterUsername, restoreToPointInTime, s3Import,
  snapshotIdentifier, sourceRegion, storageEncrypted]
ClusterInstance.rds.aws.upbound.io: [availabilityZone, clusterIdentifier, dbSubnetGroupName, engine]
ClusterParameterGroup.rds.aws.upbound.io: [description, family]
Instance.rds.aws.upbound.io: [availabilityZone, backupTarget, characterSetName, customIamInstanceProfile,
  dbName, engine, kmsKeyId, ncharCharacterSetName, s3Import, snapshotIdentifier, storageEncrypted, timezone,
  username]
ParameterGroup.rds.aws.upbound.io: [description, family]
HealthCheck.route53.aws.upbound.io: [measureLatency, referenceName, requestInterval, routingControlArn, type]
Record.route53.aws.upbound.io: [name, zoneId]
Bucket.s3.aws.upbound.io: [objectLockEnabled]
BucketLifecycleConfiguration.s3.aws.upbound.io: [bucket, expectedBucketOwner]
BucketOwnershipControls.s3.aws.upbound.io: [bucket]
BucketPolicy.s3.aws.upbound.io: [bucket]
BucketPublicAccessBlock.s3.aws.upbound.io: [bucket]
BucketServerSideEncryptionConfiguration.s3.aws.upbound.io: [bucket, expectedBucketOwner]
BucketVersioning.s3.aws.upbound.io: [bucket, expectedBucketOwner]

# Azure
ResourceGroup.azure.upbound.io: [location]
FlexibleServer.dbforpostgresql.azure.upbound.io: [cluster.defaultDatabaseName, delegatedSubnetId,
  geoRedundantBackupEnabled, location, pointInTimeRestoreTimeInUtc, resourceGroupName, sourceServerId]
FlexibleServerConfiguration.dbforpostgresql.azure.upbound.io: [name, serverId]
FlexibleServerDatabase.dbforpostgresql.azure.upbound.io: [charset, collation, serverId]
PrivateDNSZone.network.azure.upbound.io: [resourceGroupName]
PrivateDNSZoneVirtualNetworkLink.network.azure.upbound.io: [privateDnsZoneName, resourceGroupName,
  virtualNetworkId]
Subnet.network.azure.upbound.io: [resourceGroupName, virtualNetworkName]
VirtualNetwork.network.azure.upbound.io: [edgeZone, location, resourceGroupName]

# Google Cloud
GlobalAddress.compute.gcp.upbound.io: [address, addressType, description, ipVersion, network, prefixLength,
  project, purpose]
Network.compute.gcp.upbound.io: [autoCreateSubnetworks, description, enableUlaInternalIpv6, internalIpv6Range,
  networkProfile, params, project]
Connection.servicenetworking.gcp.upbound.io: [network, service]
Database.sql.gcp.upbound.io: [instance, project]
DatabaseInstance.sql.gcp.upbound.io: [encryptionKeyName, project, region, settings.collation,
  settings.diskType]
User.sql.gcp.upbound.io: [host, instance, project, type]

# provider-sql reports no error for these: its controller uses them in CREATE DATABASE and never updates them.
Database.postgresql.sql.crossplane.io: [encoding, lcCType, lcCollate, strategy, tablespace, template]
