//! How Argo CD signs in to a cluster that it manages.

use super::secret::Secret;
use crate::{EnvName, Kind, List, Map, Origin, Ref, Seen, Setting, Shape, Text, Value};

choice! {
    /// A way to sign in to a cluster that needs no settings.
    Auth {
        /// Google Cloud's workload identity of Argo CD's pods.
        Gcp = "gcp",
        /// Azure's workload identity of Argo CD's pods.
        Azure = "azure",
        /// Another tool registers the cluster, so no cluster Secret is written.
        External = "external",
    }
}

kind! {
    /// Signs in to an EKS cluster with the AWS identity of Argo CD's pods.
    block AwsAuth = aws_auth {
        /// The cluster's name in EKS.
        cluster_name: Text [required],
        /// The role to assume.
        role_arn: Text,
        /// The profile to use from the pods' AWS configuration.
        profile: Text,
    }
}

kind! {
    /// Signs in to a cluster with a command in Argo CD's image, as a kubeconfig's `exec` does.
    block ExecAuth = exec_auth {
        /// The command.
        command: Text [required],
        /// Its arguments.
        args: List<Text>,
        /// Its variables. They are committed, so none may be a credential.
        env: Map<EnvName, Text>,
        /// The version of the credential that it prints. Default: `client.authentication.k8s.io/v1beta1`.
        api_version: Text,
    }
}

/// How Argo CD signs in to a cluster.
#[derive(Clone)]
pub enum ClusterAuth {
    /// A way that needs no settings.
    Plain(Auth),
    /// With an AWS identity.
    Aws(AwsAuth),
    /// With a command.
    Exec(ExecAuth),
    /// With credentials that the Secret's provider supplies, under the key `config`.
    Secret(Ref<Secret>),
}

impl Setting for ClusterAuth {
    fn shape() -> Shape {
        Shape::Either(vec![
            Auth::shape(),
            AwsAuth::shape(),
            ExecAuth::shape(),
            Ref::<Secret>::shape(),
        ])
    }

    fn export(&self) -> Value {
        match self {
            ClusterAuth::Plain(auth) => auth.export(),
            ClusterAuth::Aws(auth) => auth.export(),
            ClusterAuth::Exec(auth) => auth.export(),
            ClusterAuth::Secret(secret) => secret.export(),
        }
    }

    fn merged(&self, lower: &Self) -> Option<Self> {
        match (self, lower) {
            (ClusterAuth::Aws(upper), ClusterAuth::Aws(lower)) => {
                Some(ClusterAuth::Aws(upper.over(lower)))
            }
            (ClusterAuth::Exec(upper), ClusterAuth::Exec(lower)) => {
                Some(ClusterAuth::Exec(upper.over(lower)))
            }
            _ => None,
        }
    }

    fn visit(&self, origin: Origin, see: &mut dyn FnMut(Seen<'_>)) {
        match self {
            ClusterAuth::Plain(_) => {}
            ClusterAuth::Aws(auth) => auth.visit(origin, see),
            ClusterAuth::Exec(auth) => auth.visit(origin, see),
            ClusterAuth::Secret(secret) => secret.visit(origin, see),
        }
    }
}

converts!(ClusterAuth:
    Auth => |auth| ClusterAuth::Plain(auth),
    AwsAuth => |auth| ClusterAuth::Aws(auth),
    ExecAuth => |auth| ClusterAuth::Exec(auth),
    Secret => |secret| ClusterAuth::Secret(Ref::to(&secret)),
    &Secret => |secret| ClusterAuth::Secret(Ref::to(secret)),
);
