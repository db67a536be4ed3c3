# The fields of the Prometheus Operator's ServiceMonitor that the chart uses.
group: monitoring.coreos.com
scope: Namespaced
names: {kind: ServiceMonitor, plural: servicemonitors}
versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [selector, endpoints]
            properties:
              selector:
                type: object
                properties:
                  matchLabels: {type: object, additionalProperties: {type: string}}
              endpoints:
                type: array
                items:
                  type: object
                  properties:
                    port: {type: string}
                    path: {type: string}
                    interval: {type: string}
                    authorization:
                      type: object
                      properties:
                        type: {type: string}
                        credentials:
                          type: object
                          required: [key]
                          properties: {name: {type: string}, key: {type: string}}
