//! The schema's definitions as tables. Variants and fields keep their order, which bincode relies on.

use serde_json::Value;

const INTRODUCTION: &str = "# Messages

These tables are generated from the Rust types. [The protocol](protocol.md#encodings) explains their notation, in which
`#` is a variant's number in bincode. The last few types belong to [the web API](api.md).
";

pub(crate) fn page(definitions: &Value) -> String {
    let (mut variants, mut types) = (String::new(), String::new());
    for (name, schema) in definitions.as_object().into_iter().flatten() {
        if schema["oneOf"].is_array() {
            variants += &format!(
                "\n### {name}\n\n{}\n\n| # | Variant | Meaning |\n|---|---|---|\n",
                description(schema)
            );
            for (number, (variant, meaning)) in
                items(&schema["oneOf"]).flat_map(variants_of).enumerate()
            {
                variants += &format!("| {number} | `{variant}` | {meaning} |\n");
            }
        } else if schema["enum"].is_array() {
            let names: Vec<_> =
                variants_of(schema).iter().map(|(name, _)| format!("`{name}`")).collect();
            types +=
                &format!("| `{name}` | One of {} | {} |\n", names.join(", "), description(schema));
        } else if schema["examples"].is_null() && schema["not"].is_null() {
            types +=
                &format!("| `{name}` | `{}` | {} |\n", notation(schema), notes(schema, schema));
        }
    }
    format!(
        "{INTRODUCTION}\n## Variants\n{variants}\n## Types\n\n| Type | Layout | Notes |\n|---|---|---|\n{types}"
    )
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// On one line, and without Rust's links.
fn description(schema: &Value) -> String {
    let words = schema["description"].as_str().unwrap_or_default().split_whitespace();
    let unlinked = |word: &str| match word.split_once("[`").zip(word.split_once("`]")) {
        Some(((before, _), (path, after))) => {
            format!("{before}`{}`{after}", path.rsplit([':', '`']).next().unwrap_or(path))
        }
        None => word.replace('|', "\\|"),
    };
    words.map(unlinked).collect::<Vec<_>>().join(" ")
}

/// What is said of `whole`, and then of each of the fields of `contents`.
fn notes(whole: &Value, contents: &Value) -> String {
    let described = fields(contents).filter(|(_, field)| field["description"].is_string());
    let of_fields = described.map(|(name, field)| format!("`{name}`: {}", description(field)));
    [description(whole)].into_iter().chain(of_fields).collect::<Vec<_>>().join(" ").trim().into()
}

/// Each with its meaning. Variants that have neither fields nor a description share one schema.
fn variants_of(schema: &Value) -> Vec<(String, String)> {
    let Some((name, contents)) = fields(schema).next() else {
        let names = items(&schema["enum"]).chain([&schema["const"]]).filter_map(Value::as_str);
        return names.map(|name| (name.into(), description(schema))).collect();
    };
    let variant = match notation(contents) {
        fields if fields.starts_with('{') => format!("{name} {fields}"),
        value => format!("{name}({value})"),
    };
    vec![(variant, notes(schema, contents))]
}

fn notation(schema: &Value) -> String {
    if let Some(reference) = schema["$ref"].as_str() {
        return reference.trim_start_matches("#/$defs/").into();
    }
    if let Some(present) = items(&schema["anyOf"]).next() {
        return format!("{}?", notation(present));
    }
    match schema["type"].as_str() {
        Some(kind) => notation_as(kind, schema),
        None => format!("{}?", notation_as(schema["type"][0].as_str().unwrap_or_default(), schema)),
    }
}

fn notation_as(kind: &str, schema: &Value) -> String {
    match kind {
        "boolean" => "bool".into(),
        "string" => "String".into(),
        "integer" => {
            schema["format"].as_str().unwrap_or_default().replace("uint", "u").replace("int", "i")
        }
        "array" if schema["prefixItems"].is_array() => {
            format!(
                "({})",
                items(&schema["prefixItems"]).map(notation).collect::<Vec<_>>().join(", ")
            )
        }
        "array" if schema["maxItems"].is_number() => {
            format!("[{}; {}]", notation(&schema["items"]), schema["maxItems"])
        }
        "array" => format!("[{}]", notation(&schema["items"])),
        "object" => format!("{{{}}}", fields(schema).map(field).collect::<Vec<_>>().join(", ")),
        other => panic!("the tables have no notation for {other:?}"),
    }
}

fn field((name, schema): (&String, &Value)) -> String {
    let default = match &schema["default"] {
        Value::Null => String::new(),
        Value::Object(_) => " = {}".into(),
        value => format!(" = {value}"),
    };
    format!("{name}: {}{default}", notation(schema))
}
