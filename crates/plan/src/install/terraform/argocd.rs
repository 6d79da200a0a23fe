//! `main.tf`: Argo CD's release, and the root.

use argosmith_model::object;

use super::Module;
use super::hcl::{Body, Expr, code, data};

impl Module<'_> {
    pub(super) fn main(&self) -> Body {
        let mut file = Body::default();
        let Some(install) = &self.install else {
            return file;
        };
        self.declare_namespace(&mut file, self.cluster, self.namespace);
        let namespace = self.namespace_address(self.cluster, self.namespace);
        file.block("resource", &["helm_release", "argocd"], |release| {
            release
                .set("name", data(&install.chart.release))
                .set("namespace", data(self.namespace))
                .set("repository", data(&install.chart.repository))
                .set("chart", data("argo-cd"))
                .set("version", data(&install.chart.version))
                .set(
                    "values",
                    code(r#"[file("${path.module}/../install/values.yaml")]"#),
                )
                .set("wait", code("var.wait_for_pods"))
                .comment(
                    "Helm waits for a hook's Job in any case, so without pods it runs no hooks.",
                )
                .set("disable_webhooks", code("!var.wait_for_pods"))
                .comment(
                    "A failed install would otherwise keep the name, and block the next apply.",
                )
                .set("upgrade_install", data(true))
                .gap()
                .set("depends_on", code(format!("[{namespace}]")));
            if install.self_managed {
                release.comment("After the first install Argo CD manages itself from Git.");
                release.block("lifecycle", &[], |lifecycle| {
                    lifecycle.set("ignore_changes", code("all"));
                });
            }
        });
        if install.makes_redis_secret {
            self.redis_secret(&mut file, &namespace);
        }
        file.block("resource", &["time_sleep", "crds"], |sleep| {
            sleep.set("create_duration", code("var.crd_wait")).gap();
            sleep.set("depends_on", code("[helm_release.argocd]"));
        });
        file.comment(
            "Not kubernetes_manifest, which needs the Application CRD before it can plan.",
        );
        file.block("resource", &["kubectl_manifest", "root"], |root| {
            root.set(
                "yaml_body",
                Expr::Call("yamlencode", Box::new(data(install.root))),
            )
            .gap();
            let secrets = self.secrets.iter().map(|(cluster, secret)| {
                format!(
                    "kubernetes_secret_v1.{}",
                    self.secret_resource(cluster, secret)
                )
            });
            let first = ["time_sleep.crds".to_owned()].into_iter().chain(secrets);
            root.set("depends_on", Expr::List(first.map(code).collect()));
        });
        file
    }

    /// What the chart's hook would have made. Redis does not start without it.
    fn redis_secret(&self, file: &mut Body, namespace: &str) {
        const NAME: &str = "argocd-redis";
        let count = || code("var.wait_for_pods ? 0 : 1");
        file.comment("In place of the chart's hook. A password that exists is kept.");
        file.block("data", &["kubernetes_secret_v1", "redis"], |existing| {
            existing.set("count", count());
            existing.block("metadata", &[], |metadata| {
                metadata
                    .set("name", data(NAME))
                    .set("namespace", data(self.namespace));
            });
            existing
                .gap()
                .set("depends_on", code(format!("[{namespace}]")));
        });
        let password = "base64encode(try(data.kubernetes_secret_v1.redis[0].data.auth, uuid()))";
        let secret = [
            ("apiVersion", data("v1")),
            ("kind", data("Secret")),
            (
                "metadata",
                data(object! { "name": NAME, "namespace": self.namespace }),
            ),
            ("data", Expr::Object(vec![("auth".into(), code(password))])),
        ];
        let secret = Expr::Object(secret.map(|(key, value)| (key.to_owned(), value)).into());
        file.block("resource", &["kubectl_manifest", "redis"], |manifest| {
            manifest
                .set("count", count())
                .comment("It stays when wait_for_pods is turned on again.")
                .set("apply_only", data(true))
                .gap()
                .set("yaml_body", Expr::Call("yamlencode", Box::new(secret)));
            manifest.block("lifecycle", &[], |lifecycle| {
                lifecycle.set("ignore_changes", code("[yaml_body]"));
            });
        });
    }
}
