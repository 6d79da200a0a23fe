//! Puts YAML into a kind's typed fields, where the field's own validator accepts it.
//!
//! What a field refuses is simply not set. It then shows as a difference, and goes into `patch`.

use std::sync::LazyLock;

use argosmith_model::{KindInfo, PARAMETER_MARK, Shape, Value};

use crate::workspace::rust::{Block, Expr};

static KINDS: LazyLock<Vec<&KindInfo>> = LazyLock::new(argosmith_model::kinds);

impl Block {
    pub fn kind(&self) -> Option<&'static KindInfo> {
        KINDS.iter().copied().find(|kind| kind.name == self.name)
    }

    pub fn shape_of(&self, field: &str) -> Option<Shape> {
        Some((self.kind()?.field(field)?.shape)())
    }

    /// Sets `field` if there is a value and it fits, and says whether it did.
    pub fn take(&mut self, field: &'static str, value: &Value) -> bool {
        let converted = (self.shape_of(field)).and_then(|shape| convert(&shape, value));
        let set = |expr| self.set_at(field, expr, value.origin);
        converted.map(set).is_some()
    }

    /// Takes each field from the key of `object` that is paired with it.
    pub fn take_all(&mut self, object: &Value, fields: &[(&'static str, &str)]) {
        for (field, key) in fields {
            self.take(field, &object[*key]);
        }
    }

    /// Like [`Block::take_all`], but what is taken leaves `object`.
    pub fn take_out(&mut self, object: &mut Value, fields: &[(&'static str, &str)]) {
        for (field, key) in fields {
            self.take_as(field, object, key, Value::clone);
        }
    }

    /// Moves a key of `object` to `field`, if it fits in the form that `change` gives it.
    pub fn take_as(
        &mut self,
        field: &'static str,
        object: &mut Value,
        key: &str,
        change: fn(&Value) -> Value,
    ) {
        if self.take(field, &change(&object[key])) {
            object.remove(key);
        }
    }

    /// A call of the macro `name` with those fields of `object`.
    pub fn of(name: &'static str, object: &Value, fields: &[(&'static str, &str)]) -> Block {
        let mut block = Block::new(name);
        block.take_all(object, fields);
        block
    }

    /// Sets `field` to `inner`, unless that has no fields.
    pub fn nest(&mut self, field: &'static str, inner: Block) {
        if let Some(first) = inner.fields.first() {
            let origin = first.origin;
            self.set_at(field, inner, origin);
        }
    }

    /// Whether it has each field that its kind requires.
    pub fn is_whole(&self) -> bool {
        let mut fields = self.kind().into_iter().flat_map(|kind| kind.fields);
        fields.all(|field| !field.required || self.get(field.name).is_some())
    }
}

pub fn convert(shape: &Shape, value: &Value) -> Option<Expr> {
    if value.clone().non_empty().is_null() {
        return None;
    }
    match shape {
        Shape::Bool => value.as_bool().map(Expr::from),
        Shape::Int(..) => {
            (value.as_i64().filter(|it| shape.check_int(*it).is_ok())).map(Expr::from)
        }
        Shape::Text(info) => {
            let text = value.scalar_text();
            let fits = !value.is_map()
                && !value.is_list()
                && (text.contains(PARAMETER_MARK) || (info.check)(&text).is_ok());
            fits.then(|| Expr::from(&text))
        }
        Shape::Choice(choice) => {
            let mut variants = choice.variants.iter();
            let variant = variants.find(|it| it.text.eq_ignore_ascii_case(value.text()))?;
            Some(Expr::code(variant.path))
        }
        Shape::List(item) if value.is_list() => {
            let items = value.items().iter().map(|it| convert(item, it));
            items.collect::<Option<_>>().map(Expr::List)
        }
        Shape::Map(key, item) if value.is_map() => {
            let pair = |(name, it): &(_, Value)| {
                Some(Expr::pair(
                    convert(key, &Value::from(name))?,
                    convert(item, it)?,
                ))
            };
            let pairs = value.entries().iter().map(pair);
            pairs.collect::<Option<_>>().map(Expr::List)
        }
        Shape::Values => Some(Expr::Values(value.clone())),
        Shape::Either(forms) => forms.iter().find_map(|form| convert(form, value)),
        _ => None,
    }
}
