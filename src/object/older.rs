//! How releases before 1.34 differ in what admission sees.

use serde_json::Value;

use super::Context;

pub fn adjust(object: &mut Value, context: &Context) {
    if context.minor >= 34 || context.resource.is_custom() {
        return;
    }
    let top = context.version.schema();
    top.visit_mut(object, &mut |value, schema| {
        // Go could not yet leave out a zero time, so the metadata of a template has a null one.
        if schema.definition.as_deref() == Some("meta.v1.ObjectMeta")
            && let Value::Object(metadata) = value
        {
            metadata.entry("creationTimestamp").or_insert(Value::Null);
        }
    });
}
