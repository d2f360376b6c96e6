# EXAMPLE PRICES. They are round figures for showing how estimates work, not any cloud's prices.
# Put in your own, and take `example` out.
currency: USD
example: true
prices:
  - products: [postgresdatabase.platform.example.com]
    rates:
      size: {small: 25, medium: 130, large: 330, xlarge: 660}
      gigabyte: 0.12
    monthly: >-
      (rates.size[object.spec.size] + double(object.spec.storageGB) * rates.gigabyte) *
      (object.spec.highAvailability ? 2.0 : 1.0)

  - products: [valkeycache.platform.example.com]
    rates:
      size: {small: 20, medium: 90, large: 130, xlarge: 260}
    monthly: rates.size[object.spec.size] * double(1 + object.spec.replicas)

  # With every pool at its smallest. An instance type that is not listed makes the price unknown.
  - products: [regionalcluster.platform.example.com]
    rates:
      controlPlane: 75
      nat: 35
      node: {t3.medium: 30, t3.large: 60, m7i.large: 75, m7i.xlarge: 150, m7i.2xlarge: 300}
      gigabyte: 0.08
    monthly: >-
      rates.controlPlane + rates.nat + object.spec.nodePools.map(pool,
      (rates.node[pool.instanceType] + double(pool.diskGB) * rates.gigabyte) * double(pool.minSize)).sum()

  - products: [network.platform.example.com]
    rates:
      gateways: {none: 0, shared: 1, perZone: 3}
      gateway: 35
    monthly: rates.gateways[object.spec.nat] * rates.gateway

  - products: [servicemesh.platform.example.com]
    monthly: 50

  - products: [trafficpolicy.platform.example.com]
    monthly: "(object.spec.routing == 'accelerator' ? 20 : 0) + 2 * size(object.spec.targets)"

  # A bucket costs what is put into it, so it has no price here.
