//! `helm template`, with the arguments that Argo CD gives it (`helmTemplate`).

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use argosmith_argocd::{Job, Source, inline_values, set_parameter};
use argosmith_model::{RepoPath, Value};
use argosmith_plan::apps::{Chart, is_exact_version};

use super::{Capabilities, ToolRenderer, packed_value_files, parsed};
use crate::repository::render::charts::hold;
use crate::repository::render::contents::{Contents, unpacked};
use crate::repository::render::helm::ZONES;
use crate::repository::render::inputs;
use crate::repository::render::trials::Trials;
use crate::repository::render::varying::may_vary;
use crate::repository::render::{Examination, Purpose, dependencies, objects};
use crate::tools::fault;
use crate::tools::helm::{Helm, Template};

impl ToolRenderer<'_> {
    pub(super) fn local_chart(
        &self,
        source: &Source,
        root: &Path,
        is_repeatable: &mut bool,
    ) -> Result<PathBuf> {
        let folder = RepoPath::join([source.spec["path"].text()]);
        let mut wanted = dependencies::gather(self.checkout, &folder)?;
        wanted.retain(|one| one.vendored.is_none());
        let is_range =
            |from: &Chart| matches!(from, Chart::Remote(it) if !is_exact_version(&it.version));
        *is_repeatable = !wanted.iter().any(|one| is_range(&one.from));
        dependencies::place(&wanted, root, &|chart, _| Ok(self.charts.cached(chart)?.1))?;
        Ok(root.join(folder))
    }

    pub(super) fn helm(
        &self,
        Job {
            application,
            source,
        }: &Job<'_>,
        capabilities: &Capabilities,
        purpose: Purpose<'_>,
        chart: &Path,
        root: &Path,
    ) -> Result<Examination> {
        let options = &source.spec["helm"];
        let inline = root.with_file_name("values.yaml");
        let values = inline_values(options)
            .map_err(|error| fault(format!("its inline values cannot be read: {error}")))?;
        inputs::write(
            &inline,
            argosmith_yaml::write(&values.or(Value::object([]))).as_bytes(),
        )?;
        let mut parameters = Vec::new();
        for parameter in options["parameters"].items() {
            let flag = if parameter["forceString"] == true {
                "--set-string"
            } else {
                "--set"
            };
            let value = escaped(&application.substitute(source, &parameter["value"].scalar_text()));
            parameters.push((flag, format!("{}={value}", parameter["name"].text())));
        }
        let named = options["fileParameters"].items().iter();
        for (parameter, file) in named.zip(&source.parameter_files.found) {
            let path = escaped(&root.join(&file.path).to_string_lossy());
            parameters.push(("--set-file", format!("{}={path}", parameter["name"].text())));
        }
        let own = |key: &str| Some(options[key].text()).filter(|it| !it.is_empty());
        let packed = unpack_value_files(source, chart, &root.with_file_name("packed"))?;
        let found = source
            .value_files
            .found
            .iter()
            .map(|file| root.join(&file.path));
        let call = Template {
            release: application.release(source),
            namespace: own("namespace").unwrap_or(application.namespace()),
            kubernetes_version: own("kubeVersion").unwrap_or(&capabilities.kubernetes_version),
            api_versions: match options["apiVersions"].items() {
                [] => capabilities
                    .api_versions
                    .iter()
                    .map(String::as_str)
                    .collect(),
                own => own.iter().map(Value::text).collect(),
            },
            value_files: (packed.iter().cloned().chain(found).chain([inline.clone()])).collect(),
            parameters,
            skip_crds: options["skipCrds"] == true,
            skip_schema_validation: options["skipSchemaValidation"] == true,
            zone: (purpose == Purpose::Again).then(other_zone),
        };
        let helm = Helm(&self.context.helm);
        let mut examination = Examination::of(parsed(helm.template(chart, &call)?, root));
        let is_local = source.published_chart().is_none();
        let shared = (!is_local).then(|| {
            hold(&self.contents)
                .entry(chart.into())
                .or_default()
                .clone()
        });
        let shared = shared.unwrap_or_default();
        // Helm has said what is wrong with a chart that cannot be read.
        let contents = shared.get_or_init(|| Contents::read(chart).unwrap_or_default());
        examination.asked_groups = contents.asked_groups();
        let given = source.values_over(Value::object([]));
        examination.may_vary = contents
            .all_templates()
            .iter()
            .any(|(_, text)| may_vary(text))
            || may_vary(&contents.own_values)
            || may_vary(&given.to_string());
        let (Ok(objects), Purpose::Values(extra_keys)) = (&examination.objects, purpose) else {
            return Ok(examination);
        };
        let mut values = given;
        for parameter in options["parameters"].items() {
            set_parameter(&mut values, parameter);
        }
        let template = |values: &Value, apis: &[&str]| {
            inputs::write(&inline, argosmith_yaml::write(values).as_bytes()).ok()?;
            let mut other = call.clone();
            other.value_files = [&packed[..], std::slice::from_ref(&inline)].concat();
            other.parameters.retain(|(flag, _)| *flag == "--set-file");
            other.api_versions.extend(apis);
            objects::parse(&helm.template(chart, &other).ok()?.ok()?).ok()
        };
        let trials = Trials {
            contents,
            is_local,
            values: &values,
            extra_keys,
            apis: &call.api_versions,
            objects,
            template: &template,
            again: Default::default(),
        };
        examination.remarks = trials.remarks();
        Ok(examination)
    }
}

/// A zone whose date is not that of UTC, which is where a first rendering mostly runs.
fn other_zone() -> &'static str {
    let now = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    ZONES[usize::from(now.as_secs() / 3600 % 24 >= 12)]
}

/// Puts the values files that `source` takes from its chart's archive in `folder`.
fn unpack_value_files(source: &Source, archive: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for name in packed_value_files(source) {
        let wanted = RepoPath::join([name.trim_start_matches('/')]);
        match unpacked(&argosmith_yaml::read_bytes(archive)?, |it| it == wanted)?.pop_first() {
            Some((_, bytes)) => {
                let path = folder.join(format!("{}.yaml", paths.len()));
                inputs::write(&path, &bytes)?;
                paths.push(path);
            }
            None if name == "values.yaml"
                || source.spec["helm"]["ignoreMissingValueFiles"] == true => {}
            None => return Err(fault(format!("the chart has no values file {name}"))),
        }
    }
    Ok(paths)
}

/// A comma would start another parameter, unless the value is a list (`cleanSetParameters`).
fn escaped(value: &str) -> String {
    match value.starts_with('{') && value.ends_with('}') {
        true => value.into(),
        false => value.replace("\\,", ",").replace(',', "\\,"),
    }
}
