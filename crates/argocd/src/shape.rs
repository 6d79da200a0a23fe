//! The fields of Argo CD's objects and their types, as in the CRDs of Argo CD 3.5.

use argosmith_model::{Data, Origin, Value, nearest};

use self::Shape::{Any, Bool, Fields, Int, List, Map, Required, Since, Text};
use crate::problem::listed;
use crate::{Problem, ProblemKind};

/// What a field may hold.
#[derive(Debug)]
pub enum Shape {
    /// Anything.
    Any,
    /// A boolean.
    Bool,
    /// An integer.
    Int,
    /// A string.
    Text,
    /// A list of this.
    List(&'static Shape),
    /// Any keys, each with this.
    Map(&'static Shape),
    /// These fields and no others.
    Fields(&'static [(&'static str, Shape)]),
    /// This, and the field must be there.
    Required(&'static Shape),
    /// This, from that major and minor version of Argo CD.
    Since((u32, u32), &'static Shape),
}

macro_rules! fields {
    ($($($name:ident)|+ : $shape:expr),* $(,)?) => {
        Fields(&[$($((stringify!($name), $shape),)+)*])
    };
}

const TEXTS: Shape = List(&Text);
const LABELS: Shape = Map(&Text);
const NEEDED: Shape = Required(&Text);
const DESTINATION: Shape = fields! { name | namespace | server: Text };
const VARIABLES: Shape = List(&fields! { name | value: NEEDED });

const DIRECTORY: Shape = fields! {
    exclude | include: Text,
    recurse: Bool,
    jsonnet: fields! {
        extVars | tlas: List(&fields! { code: Bool, name | value: NEEDED }),
        libs: TEXTS,
    },
};

const HELM: Shape = fields! {
    releaseName | namespace | kubeVersion | values | version: Text,
    valueFiles | apiVersions: TEXTS,
    valuesObject: Any,
    parameters: List(&fields! { forceString: Bool, name | value: Text }),
    fileParameters: List(&fields! { name | path: Text }),
    ignoreMissingValueFiles | passCredentials | skipCrds | skipSchemaValidation | skipTests: Bool,
};

const KUSTOMIZE: Shape = fields! {
    kubeVersion | namePrefix | nameSuffix | namespace | version: Text,
    apiVersions | components | images: TEXTS,
    commonAnnotations | commonLabels: LABELS,
    commonAnnotationsEnvsubst | forceCommonAnnotations | forceCommonLabels: Bool,
    ignoreMissingComponents | labelIncludeTemplates | labelWithoutSelector: Bool,
    replicas: List(&fields! { count: Required(&Any), name: NEEDED }),
    patches: List(&fields! {
        options: Map(&Bool),
        patch | path: Text,
        target: fields! {
            annotationSelector | group | kind | labelSelector | name | namespace | version: Text,
        },
    }),
};

const PLUGIN: Shape = fields! {
    name: Text,
    env: VARIABLES,
    parameters: List(&fields! { array: TEXTS, map: LABELS, name | string: Text }),
};

pub(crate) const SOURCE: Shape = fields! {
    repoURL: NEEDED,
    chart | name | path | ref | targetRevision: Text,
    tagPrefix: Since((3, 5), &Text),
    directory: DIRECTORY,
    helm: HELM,
    kustomize: KUSTOMIZE,
    plugin: PLUGIN,
};

/// The `spec` of an Application.
pub const APPLICATION: Shape = fields! {
    project: NEEDED,
    destination: Required(&DESTINATION),
    source: SOURCE,
    sources: List(&SOURCE),
    syncPolicy: fields! {
        automated: fields! { allowEmpty | enabled | prune | selfHeal: Bool },
        syncOptions: TEXTS,
        managedNamespaceMetadata: fields! { annotations | labels: LABELS },
        retry: fields! {
            backoff: fields! { duration | maxDuration: Text, factor: Int },
            limit: Int,
            refresh: Bool,
        },
    },
    ignoreDifferences: List(&fields! {
        group | name | namespace: Text,
        kind: NEEDED,
        jqPathExpressions | jsonPointers | managedFieldsManagers: TEXTS,
    }),
    info: VARIABLES,
    revisionHistoryLimit: Int,
    sourceHydrator: fields! {
        drySource: Required(&fields! {
            path | repoURL | targetRevision: NEEDED,
            directory: DIRECTORY,
            helm: HELM,
            kustomize: KUSTOMIZE,
            plugin: PLUGIN,
        }),
        hydrateTo: fields! { targetBranch: NEEDED },
        syncSource: Required(&fields! { path | targetBranch: NEEDED, repoURL: Since((3, 5), &Text) }),
    },
};

/// The `spec` of an AppProject.
pub const PROJECT: Shape = fields! {
    description: Text,
    sourceRepos | sourceNamespaces: TEXTS,
    destinations: List(&DESTINATION),
    clusterResourceBlacklist | clusterResourceWhitelist: List(&fields! { group | kind: NEEDED, name: Text }),
    namespaceResourceBlacklist | namespaceResourceWhitelist: List(&fields! { group | kind: NEEDED }),
    destinationServiceAccounts: List(&fields! { defaultServiceAccount | server: NEEDED, namespace: Text }),
    orphanedResources: fields! { ignore: List(&fields! { group | kind | name: Text }), warn: Bool },
    permitOnlyProjectScopedClusters: Bool,
    roles: List(&fields! {
        name: NEEDED,
        description: Text,
        groups | policies: TEXTS,
        jwtTokens: List(&fields! { exp: Int, iat: Required(&Int), id: Text }),
    }),
    signatureKeys: List(&fields! { keyID: NEEDED }),
    sourceIntegrity: Since((3, 5), &fields! {
        git: Required(&fields! {
            policies: Required(&List(&fields! {
                gpg: Required(&fields! { keys: Required(&TEXTS), mode: NEEDED }),
                repos: Required(&List(&fields! { url: NEEDED })),
            })),
        }),
    }),
    syncWindows: List(&fields! {
        description | duration | kind | schedule | timeZone: Text,
        applications | clusters | namespaces: TEXTS,
        andOperator | manualSync: Bool,
        syncOverrun: Since((3, 5), &Bool),
    }),
};

const SELECTOR: Shape = fields! {
    matchExpressions: List(&fields! { key | operator: NEEDED, values: TEXTS }),
    matchLabels: LABELS,
};

const TEMPLATE: Shape = fields! {
    metadata: Required(&fields! { name | namespace: Text, annotations | labels: LABELS, finalizers: TEXTS }),
    spec: Required(&APPLICATION),
};

/// A generator, given the settings of a matrix and of a merge.
macro_rules! generator {
    ($matrix:expr, $merge:expr) => {
        fields! {
            list: fields! { elements: List(&Any), elementsYaml: Text, template: TEMPLATE },
            clusters: fields! { flatList: Bool, selector: SELECTOR, values: LABELS, template: TEMPLATE },
            git: fields! {
                repoURL | revision: NEEDED,
                directories | files: List(&fields! { exclude: Bool, path: NEEDED }),
                pathParamPrefix: Text,
                requeueAfterSeconds: Int,
                values: LABELS,
                template: TEMPLATE,
            },
            matrix: $matrix,
            merge: $merge,
            selector: SELECTOR,
            clusterDecisionResource | plugin | pullRequest | scmProvider: Any,
        }
    };
}

const CHILDREN: Shape = Required(&List(&generator!(Any, Any)));

/// The `spec` of an ApplicationSet. Generators that only Argo CD can run may hold anything.
pub const APPLICATION_SET: Shape = fields! {
    generators: Required(&List(&generator!(
        fields! { generators: CHILDREN, template: TEMPLATE },
        fields! { generators: CHILDREN, mergeKeys: Required(&TEXTS), template: TEMPLATE }
    ))),
    template: Required(&TEMPLATE),
    templatePatch: Text,
    applyNestedSelectors | goTemplate: Bool,
    goTemplateOptions: TEXTS,
    ignoreApplicationDifferences: List(&fields! { jqPathExpressions | jsonPointers: TEXTS, name: Text }),
    preservedFields: fields! { annotations | labels: TEXTS },
    syncPolicy: fields! { applicationsSync: Text, preserveResourcesOnDeletion: Bool },
    strategy: fields! {
        deletionOrder | type: Text,
        rollingSync: fields! {
            steps: List(&fields! {
                matchExpressions: List(&fields! { key | operator: Text, values: TEXTS }),
                maxUpdate: Any,
            }),
        },
    },
};

/// The keys from an object's root down to a value. It is only spelt out for a message.
struct Path<'a> {
    parent: Option<&'a Path<'a>>,
    key: &'a str,
    /// The nearest value at or above it that someone wrote.
    origin: Origin,
}

impl Path<'_> {
    fn spelt(&self) -> String {
        match self.parent {
            Some(parent) => format!("{}.{}", parent.spelt(), self.key),
            None => self.key.to_owned(),
        }
    }

    fn child<'a>(&'a self, key: &'a str, value: &Value) -> Path<'a> {
        Path {
            parent: Some(self),
            key,
            origin: value.origin.or(self.origin),
        }
    }

    fn problem(&self, what: String, help: String) -> Problem {
        Problem::new(
            ProblemKind::Shape,
            self.origin,
            format!("`{}` {what}", self.spelt()),
            help,
        )
    }
}

impl Shape {
    /// Where the `spec` of `object` departs from this shape.
    pub fn check(&self, object: &Value) -> Vec<Problem> {
        let origin = object["spec"].origin.or(object.origin);
        let mut problems = Vec::new();
        self.visit(
            &object["spec"],
            &Path {
                parent: None,
                key: "spec",
                origin,
            },
            &mut problems,
        );
        problems
    }

    /// The first field of `value`, called `key`, that Go cannot decode. It drops unknown ones.
    pub(crate) fn mistyped(&self, key: &str, value: &Value) -> Option<Problem> {
        let (origin, parent, mut problems) = (value.origin, None, Vec::new());
        self.visit(
            value,
            &Path {
                parent,
                key,
                origin,
            },
            &mut problems,
        );
        let mut problems = problems.into_iter();
        problems.find(|problem| problem.kind == ProblemKind::Mistyped)
    }

    fn visit(&self, value: &Value, path: &Path<'_>, problems: &mut Vec<Problem>) {
        match (self, &value.data) {
            (Required(shape), _) => shape.visit(value, path, problems),
            (Since((major, minor), shape), _) if !value.is_null() => {
                let what =
                    format!("is a field only from Argo CD {major}.{minor}, so it has no effect");
                let problem = path.problem(what, "upgrade Argo CD, or remove it".into());
                let kind = ProblemKind::Since((*major, *minor));
                problems.push(Problem { kind, ..problem });
                shape.visit(value, path, problems);
            }
            (Any, _)
            | (_, Data::Null)
            | (Bool, Data::Bool(_))
            | (Int, Data::Int(_))
            | (Text, Data::Text(_)) => {}
            (List(shape), Data::List(items)) => {
                for item in items.iter() {
                    let origin = item.origin.or(path.origin);
                    shape.visit(item, &Path { origin, ..*path }, problems);
                }
            }
            (Map(shape), Data::Map(entries)) => {
                for (key, value) in entries.iter() {
                    shape.visit(value, &path.child(key, value), problems);
                }
            }
            (Fields(fields), Data::Map(entries)) => {
                let before = problems.len();
                for (key, value) in entries.iter() {
                    let path = path.child(key, value);
                    match fields.iter().find(|(name, _)| key == name) {
                        Some((_, shape)) => shape.visit(value, &path, problems),
                        None => problems.push(path.problem(
                            "is not a field, so it has no effect".into(),
                            advice(key, fields),
                        )),
                    }
                }
                // A misspelt field explains a missing one.
                let is_missing = |(name, shape): &&(&str, Shape)| {
                    matches!(shape, Required(_)) && value[*name].is_null()
                };
                if let Some((name, _)) = fields.iter().find(is_missing).filter(|_| {
                    problems[before..]
                        .iter()
                        .all(|problem| matches!(problem.kind, ProblemKind::Since(_)))
                }) {
                    let what = format!("lacks `{name}`, so the API server refuses the object");
                    let problem = path.problem(what, format!("set `{name}`"));
                    problems.push(Problem {
                        kind: ProblemKind::Missing,
                        ..problem
                    });
                }
            }
            _ => {
                let wanted = self.described();
                let help = match value.text().contains("{{") {
                    true => {
                        "only strings are templated: set this field in `templatePatch`".to_owned()
                    }
                    false => format!("write {wanted}"),
                };
                let what = format!(
                    "is {}, not {wanted}, so the API server refuses the object",
                    value.type_name()
                );
                problems.push(Problem {
                    kind: ProblemKind::Mistyped,
                    ..path.problem(what, help)
                });
            }
        }
    }

    fn described(&self) -> &'static str {
        match self {
            Bool => "a boolean",
            Int => "an integer",
            Text => "a string",
            List(_) => "a list",
            _ => "a map",
        }
    }
}

fn advice(key: &str, fields: &[(&str, Shape)]) -> String {
    let holds_key = |(_, shape): &&(&str, Shape)| matches!(shape, Fields(inner) if inner.iter().any(|(name, _)| *name == key));
    let names = || fields.iter().map(|(name, _)| *name);
    match (fields.iter().find(holds_key), nearest(key, names())) {
        (Some((parent, _)), _) => format!("move it under `{parent}`"),
        (None, Some(name)) => format!("did you mean `{name}`?"),
        (None, None) => format!("the fields here are {}", listed(names())),
    }
}
