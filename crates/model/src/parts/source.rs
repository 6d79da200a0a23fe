//! Where an app's manifests come from.

use crate::{
    Checked, Convert, Count, EnvName, File, Given, Items, Kind, LabelKey, LabelValue, List,
    Located, Map, Name, Origin, Patches, RepoUrl, Revision, Seen, Setting, Shape, Text, Url, Value,
    Values, invalid,
};

kind! {
    /// A Helm chart: `repo`, `chart` and `version` for a published one, or `path` for one in Git.
    block HelmSource = helm {
        /// A Helm repository (`https://…`) or an OCI registry (`oci://…`, without the chart's name).
        /// With `path`, a Git repository; the default is then the one that holds the config.
        repo: ChartRepo,
        /// The chart's name in `repo`.
        chart: ChartName,
        /// The chart's version.
        version: Revision,
        /// The chart's folder in Git.
        path: SourcePath,
        /// With `path`: the branch, tag or commit. Default: the one that Argo CD follows, or `HEAD`
        /// of another repository.
        revision: Revision,
        /// The Helm release. Default: the app's `name`.
        release_name: Name,
        /// Values files that stay where they are, as Argo CD takes them: relative to the chart, or
        /// `$name/…` in a `git_ref!`. They rank below `values`.
        value_files: List<Text>,
        /// Values for this chart alone. They rank below the app's `values`.
        values: HelmValues,
        /// Whether the values go in the Application itself, and not in a file. Default: `false`.
        inline_values: bool,
        /// What `helm --set` would set, above all values. Argo CD expands `$ARGOCD_APP_…` in these.
        parameters: Map<Text, Text>,
        /// Whether to leave out the chart's `crds` folder.
        skip_crds: bool,
        /// Whether to ignore the chart's `values.schema.json`.
        skip_schema_validation: bool,
        /// Whether the repository's credentials also go to the other domains that its index names.
        pass_credentials: bool,
        /// Values, as `parent.key`, that rendering is not to report as unknown to the chart.
        extra_keys: List<Text>,
        /// Sets what no field models, in this source alone: `values!({ "ref": "team" })`.
        patch: Patches,
    }
}

kind! {
    /// A folder with a kustomization.
    block KustomizeSource = kustomize {
        /// The folder.
        path: SourcePath [required],
        /// Its Git repository. Default: the one that holds the config.
        repo: RepoUrl,
        /// The branch, tag or commit. Default: the one that Argo CD follows, or `HEAD` of another repository.
        revision: Revision,
        /// Images to replace: `[("nginx", "ghcr.io/acme/nginx:1.29.1")]`.
        images: Map<Text, crate::Image>,
        /// Replica counts, by the workload's name.
        replicas: Map<Text, Count>,
        /// Goes before each object's name.
        name_prefix: Text,
        /// Goes after each object's name.
        name_suffix: Text,
        /// Replaces each object's namespace.
        namespace: Name,
        /// Labels for every object and selector.
        common_labels: Map<LabelKey, LabelValue>,
        /// Annotations for every object.
        common_annotations: Map<LabelKey, Text>,
        /// Folders of components to add, relative to `path`.
        components: List<Text>,
        /// Strategic merge patches, each with the `apiVersion`, `kind` and name of its object.
        patches: List<Values>,
        /// Sets what no field models, in this source alone: `values!({ "ref": "team" })`.
        patch: Patches,
    }
}

kind! {
    /// A folder of plain manifests.
    block DirectorySource = directory {
        /// The folder.
        path: SourcePath [required],
        /// Its Git repository. Default: the one that holds the config.
        repo: RepoUrl,
        /// The branch, tag or commit. Default: the one that Argo CD follows, or `HEAD` of another repository.
        revision: Revision,
        /// Whether its subfolders are read too. Default: `false`.
        recurse: bool,
        /// Globs of the only files to read.
        include: List<Text>,
        /// Globs of files to leave out.
        exclude: List<Text>,
        /// Sets what no field models, in this source alone: `values!({ "ref": "team" })`.
        patch: Patches,
    }
}

kind! {
    /// A folder that a config management plugin turns into manifests.
    block PluginSource = plugin {
        /// The `name` of one of Argo CD's `plugins`.
        name: Text [required],
        /// The folder.
        path: SourcePath [required],
        /// Its Git repository. Default: the one that holds the config.
        repo: RepoUrl,
        /// The branch, tag or commit. Default: the one that Argo CD follows, or `HEAD` of another repository.
        revision: Revision,
        /// Variables, which the plugin sees as `ARGOCD_ENV_<name>`. Argo CD expands `$ARGOCD_APP_…` in them.
        env: Map<EnvName, Text>,
        /// Parameters: a map whose values are strings, lists of strings or maps of strings.
        parameters: Values,
        /// Sets what no field models, in this source alone: `values!({ "ref": "team" })`.
        patch: Patches,
    }
}

kind! {
    /// A Git repository whose files a chart's `value_files` can name as `$name/path`.
    block GitRef = git_ref {
        /// The name after the `$`.
        name: Text [required],
        /// The repository. Default: the one that holds the config.
        repo: RepoUrl,
        /// The branch, tag or commit. Default: the one that Argo CD follows, or `HEAD` of another repository.
        revision: Revision,
    }
}

macro_rules! sources {
    ($($variant:ident($kind:ident)),+) => {
        /// One source of an app. It merges into an inherited one of the same kind, and replaces any other.
        #[derive(Clone)]
        #[allow(missing_docs)]
        pub enum Source {
            $($variant($kind),)+
        }

        impl Source {
            /// Where its macro was called.
            pub fn origin(&self) -> Origin {
                match self {
                    $(Source::$variant(source) => source.origin(),)+
                }
            }
        }

        impl Setting for Source {
            fn shape() -> Shape {
                Shape::Either(vec![$($kind::shape()),+])
            }

            fn export(&self) -> Value {
                match self {
                    $(Source::$variant(source) => source.export(),)+
                }
            }

            fn merged(&self, lower: &Self) -> Option<Self> {
                match (self, lower) {
                    $((Source::$variant(upper), Source::$variant(lower)) => Some(Source::$variant(upper.over(lower))),)+
                    _ => None,
                }
            }

            fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
                match self {
                    $(Source::$variant(source) => source.visit(origin, see),)+
                }
            }
        }

        converts!(Source: $(
            $kind => |source| Source::$variant(source),
            &$kind => |source| Source::$variant(source.clone()),
        )+);
    };
}

impl Source {
    /// Its patches, in the order in which they apply.
    pub fn patch(&self) -> Option<&crate::Field<Patches>> {
        match self {
            Source::Helm(source) => Some(&source.patch),
            Source::Kustomize(source) => Some(&source.patch),
            Source::Directory(source) => Some(&source.patch),
            Source::Plugin(source) => Some(&source.patch),
            Source::Ref(_) => None,
        }
    }
}

sources!(
    Helm(HelmSource),
    Kustomize(KustomizeSource),
    Directory(DirectorySource),
    Plugin(PluginSource),
    Ref(GitRef)
);

/// Helm values, in layers from the lowest.
#[derive(Clone)]
pub struct HelmValues(Vec<Located<ValuesLayer>>);

/// One layer of [`HelmValues`].
#[derive(Clone)]
pub enum ValuesLayer {
    /// Written in Rust.
    Literal(Values),
    /// A YAML file, read at compile time.
    File(File),
}

impl HelmValues {
    /// The layers, from the lowest.
    pub fn layers(&self) -> &[Located<ValuesLayer>] {
        &self.0
    }
}

impl Setting for ValuesLayer {
    fn shape() -> Shape {
        Shape::Either(vec![Shape::Values, File::shape()])
    }

    fn export(&self) -> Value {
        match self {
            ValuesLayer::Literal(values) => values.export(),
            ValuesLayer::File(file) => file.export(),
        }
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        match self {
            ValuesLayer::Literal(values) => values.visit(origin, see),
            ValuesLayer::File(file) => file.visit(origin, see),
        }
    }
}

impl Setting for HelmValues {
    fn shape() -> Shape {
        Shape::Either(vec![
            Shape::Values,
            File::shape(),
            List::<ValuesLayer>::shape(),
        ])
    }

    fn export(&self) -> Value {
        match &self.0[..] {
            [only] => only.into(),
            several => Value::list(several),
        }
    }

    fn merged(&self, lower: &Self) -> Option<Self> {
        Some(HelmValues([&lower.0[..], &self.0[..]].concat()))
    }

    fn visit(&self, _: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        self.0
            .iter()
            .for_each(|layer| layer.value.visit(layer.origin, see));
    }
}

converts!(ValuesLayer: Values => |values| ValuesLayer::Literal(values), &Values => |values| ValuesLayer::Literal(values.clone()));
converts_text!(ValuesLayer, |path| ValuesLayer::File(File::new(path)));

macro_rules! one_layer {
    ($($source:ty),+) => {$(
        #[diagnostic::do_not_recommend]
        impl Convert<HelmValues> for $source {
            fn convert(self, origin: Origin) -> Given<HelmValues> {
                Convert::<ValuesLayer>::convert(self, origin).map(|value| HelmValues(vec![Located { value, origin }]))
            }
        }
    )+};
}

one_layer!(Values, &Values, &str, &&str, String, &String);

#[diagnostic::do_not_recommend]
impl Convert<HelmValues> for Items<ValuesLayer> {
    fn convert(self, origin: Origin) -> Given<HelmValues> {
        Convert::<List<ValuesLayer>>::convert(self, origin)
            .map(|layers| HelmValues(layers.items().to_vec()))
    }
}

text! {
    /// A path in Git, relative to the folder that holds `config/` and `manifests/`. One that starts
    /// with `/`, or is in another repository, is relative to the repository's root.
    SourcePath => source_path;
    /// The URL of a Helm repository (`https://…`), an OCI registry (`oci://…`) or a Git repository.
    ChartRepo => chart_repo;
    /// The name of a chart, without its repository or version.
    ChartName => chart_name;
}

fn source_path(text: &str) -> Checked {
    if !text.is_empty() && !text.contains(|c: char| c == '\\' || c.is_control()) {
        return Ok(());
    }
    invalid(
        format!("Argo CD would not find the path {text:?}"),
        r#"write a folder with `/`, like "charts/web", or "." for the top one"#,
    )
}

fn chart_repo(text: &str) -> Checked {
    match text.strip_prefix("oci://") {
        Some(registry) => Url::CHECK(&format!("https://{registry}")),
        None if !text.contains("://") && !text.contains('@') => invalid(
            "this URL has no scheme, so it is unclear what kind of repository it is",
            "start it with `oci://` for a registry, or `https://` for a Helm or Git repository",
        ),
        None => RepoUrl::CHECK(text),
    }
}

fn chart_name(text: &str) -> Checked {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    if text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(is_plain) {
        return Ok(());
    }
    invalid(
        "this is not a chart's name, so Argo CD would not find the chart",
        r#"give the name alone, like "redis"; the URL goes in `repo`, the version in `version`, and a folder in `path`"#,
    )
}
