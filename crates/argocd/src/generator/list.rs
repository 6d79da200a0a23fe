//! The list generator.

use argosmith_model::Value;

use super::Generators;
use crate::Problem;

impl Generators<'_> {
    pub(super) fn list(&mut self, body: &Value) -> Result<Vec<Value>, Problem> {
        let mut sets = Vec::with_capacity(body["elements"].items().len());
        for element in body["elements"].items() {
            check_is_map(element)?;
            sets.push(match self.templater.is_go() {
                true => element.clone(),
                false => legacy_element(element)?,
            });
        }
        let yaml = &body["elementsYaml"];
        let fault = |cause: String| {
            let message = format!("`elementsYaml` is not a YAML list: {cause}");
            Problem::generator(yaml.origin, message, "pass the list through `toJson`")
        };
        let documents =
            argosmith_yaml::read(yaml.text()).map_err(|error| fault(error.to_string()))?;
        if let Some(elements) = documents.first() {
            if !elements.is_list() {
                return Err(fault(format!("it is {}", elements.type_name())));
            }
            for element in elements.items() {
                let element = element.clone().at(yaml.origin);
                check_is_map(&element)?;
                sets.push(element);
            }
        }
        Ok(sets)
    }
}

fn check_is_map(element: &Value) -> Result<(), Problem> {
    if element.is_map() {
        return Ok(());
    }
    let message = format!("an element of the list is {}", element.type_name());
    Err(Problem::generator(
        element.origin,
        message,
        "make it a map of parameters",
    ))
}

/// Without Go templates an element holds strings, and one map of strings called `values`.
fn legacy_element(element: &Value) -> Result<Value, Problem> {
    let mut params = Vec::new();
    for (key, value) in element.entries() {
        if key == "values" && value.is_map() {
            let nested = value.entries().iter();
            params.extend(nested.map(|(key, value)| (format!("values.{key}"), value)));
        } else {
            params.push((key.to_string(), value));
        }
    }
    match params
        .iter()
        .find(|(key, value)| key == "values" || value.as_str().is_none())
    {
        Some((key, value)) => Err(Problem::generator(
            value.origin.or(element.origin),
            format!(
                "the parameter `{key}` is {}, which needs Go templates",
                value.type_name()
            ),
            "turn `goTemplate` on, or use only strings and a `values` map of strings",
        )),
        None => Ok(Value::map(params).at(element.origin)),
    }
}
