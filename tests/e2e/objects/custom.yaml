apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
    - {name: v1beta1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [engine, least]
              x-kubernetes-validations:
                - {rule: self.least <= self.most, message: least must not be above most}
                - {rule: "self.engine != 'disk' || has(self.size)", message: a disk needs a size}
                - {rule: self.engine == oldSelf.engine}
              properties:
                engine: {type: string, enum: [memory, disk]}
                least: {type: integer, format: int32, minimum: 0, default: 1}
                most: {type: integer, maximum: 1000, default: 10}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true}
                size:
                  x-kubernetes-int-or-string: true
                  anyOf: [{type: integer}, {type: string}]
                  pattern: ^\d+(Mi|Gi)$
                note: {type: string, nullable: true, maxLength: 20}
                since: {type: string, format: date-time}
                properties: {type: object, maxProperties: 2, additionalProperties: {type: string, minLength: 1}}
                tags: {type: array, x-kubernetes-list-type: set, minItems: 1, items: {type: string}}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {depth: {type: integer}}}
                template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
                steps: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
                sink:
                  type: object
                  oneOf: [{required: [url]}, {required: [topic]}]
                  properties: {url: {type: string, pattern: "^https://"}, topic: {type: string}}
                routes:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, protocol]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, maxLength: 30, x-kubernetes-validations: [{rule: "!self.contains('_')"}]}
                      protocol: {type: string, default: amqp}
                      enabled: {type: boolean}
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: orders, labels: {team: shop}}
spec:
  engine: disk
  least: 2
  most: 5
  ratio: 0.5
  size: 10Gi
  note: null
  since: "2030-01-31T08:00:00Z"
  properties: {properties: nested, type: classic}
  tags: [shop, live]
  extra: {depth: 2, anything: {goes: [here]}}
  template: {apiVersion: v1, kind: ConfigMap, data: {a: b}}
  steps: [{run: {with: anything}}]
  sink: {url: "https://example.com/orders"}
  routes: [{name: new, enabled: true}, {name: new, protocol: mqtt}]
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: mail}
spec: {engine: memory, sink: {topic: mail}}
