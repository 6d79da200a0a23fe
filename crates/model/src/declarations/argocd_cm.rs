//! What goes in argocd-cm, argocd-rbac-cm and argocd-cmd-params-cm.

use super::sign_in::{DexConnector, LocalAccount, Oidc};
use crate::parts::rbac::Rbac;
use crate::parts::resources::{IgnoredFields, ResourceActions, ResourceFilter};
use crate::parts::setting_texts::{ConfigKey, Line};
use crate::{Duration, LabelKey, List, Map, Text, Url};

kind! {
    /// Argo CD's settings. What is left out keeps the chart's stock value.
    block Settings = settings {
        /// The address at which people reach Argo CD. Single sign-on needs it.
        url: Url,
        /// Other addresses from which people may sign in.
        additional_urls: List<Url>,
        /// Single sign-on straight to an OpenID Connect provider.
        oidc: Oidc,
        /// Single sign-on through the bundled Dex.
        dex: List<DexConnector>,
        /// Whether the built-in `admin` can sign in. Default: `true`.
        admin: bool,
        /// Whether visitors who have not signed in get the default role. Default: `false`.
        anonymous: bool,
        /// How long a sign-in lasts. Default: `24h`.
        session_duration: Duration,
        /// Local accounts.
        accounts: List<LocalAccount>,
        /// Who may do what.
        rbac: Rbac,
        /// How Argo CD marks the objects of an app. Default: `Tracking::Annotation`.
        tracking: Tracking,
        /// The label that names an object's app. Default: `argocd.argoproj.io/instance`.
        instance_label: LabelKey,
        /// How often Argo CD looks for new commits; `0s` is never. Default: `120s`.
        reconciliation: Duration,
        /// The longest random delay that is added to `reconciliation`. Default: `60s`.
        reconciliation_jitter: Duration,
        /// How often Argo CD renders every app afresh. Default: `0s`, which is never.
        hard_reconciliation: Duration,
        /// Kinds that Argo CD neither watches nor syncs. They add to the stock ones.
        exclusions: List<ResourceFilter>,
        /// The only kinds that Argo CD watches and syncs. Default: all.
        inclusions: List<ResourceFilter>,
        /// Fields that do not make any app OutOfSync.
        ignore_differences: List<IgnoredFields>,
        /// Fields whose changes do not refresh an app. They add to the stock ones.
        ignore_updates: List<IgnoredFields>,
        /// Actions that the UI and `argocd app actions` offer on objects.
        actions: List<ResourceActions>,
        /// Flags for `kustomize build`, such as `"--enable-helm"`.
        kustomize_build_options: Line,
        /// Further versions of Kustomize, each with the path of its binary in the repo-server.
        kustomize_versions: Map<ConfigKey, Line>,
        /// The URL schemes that Helm values files may have. Default: `http` and `https`.
        helm_value_file_schemes: List<Line>,
        /// A notice on every page.
        banner: Banner,
        /// Links from Argo CD's pages to other tools.
        links: List<Link>,
        /// Whether to add the checks for Applications and ARC's kinds. Default: `true`.
        shipped_health_checks: bool,
        /// Any other key of argocd-cm: `[("exec.enabled", "true")]`.
        keys: Map<ConfigKey, Text>,
        /// Stock keys to leave out: `["resource.exclusions"]`.
        without: List<ConfigKey>,
        /// Keys of argocd-cmd-params-cm: `[("server.insecure", "true")]`.
        params: Map<ConfigKey, Text>,
    }
}

choice! {
    /// How Argo CD marks the objects of an app.
    Tracking {
        /// With an annotation.
        Annotation = "annotation",
        /// With a label, which controllers may copy to objects that they create.
        Label = "label",
        /// With an annotation, and with a label for other tools to read.
        AnnotationAndLabel = "annotation+label",
    }
}

kind! {
    /// A notice on every page of Argo CD.
    block Banner = banner {
        /// What it says.
        text: Line [required],
        /// Where it links to.
        url: Url,
        /// Whether people cannot close it. Default: `false`.
        permanent: bool,
        /// Where it stands. Default: `BannerPosition::Top`.
        position: BannerPosition,
    }
}

choice! {
    /// Where a banner stands.
    BannerPosition {
        /// Above the page.
        Top = "top",
        /// Below the page.
        Bottom = "bottom",
        /// Above and below.
        Both = "both",
    }
}

kind! {
    /// A link from Argo CD to another tool.
    block Link = link {
        /// Its text.
        title: Line [required],
        /// Its address, which is a Go template: `"https://logs.example.com/{{.app.metadata.name}}"`.
        url: Line [required],
        /// Where it appears. Default: `LinkPage::Application`.
        page: LinkPage,
        /// Its tooltip.
        description: Line,
        /// A Font Awesome class, such as `fa-book`.
        icon: Line,
        /// An expression that must hold for it to appear: `resource.kind == "Pod"`.
        condition: Line,
    }
}

choice! {
    /// Where a link appears.
    LinkPage {
        /// On each app.
        Application = "application",
        /// On each project.
        Project = "project",
        /// On each object of an app.
        Resource = "resource",
    }
}
