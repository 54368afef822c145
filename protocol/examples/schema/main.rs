//! Prints the JSON Schema that is kept in `docs/protocol.schema.json` or, with `--markdown`, the
//! tables that are kept in `docs/messages.md`.

mod markdown;

use portside_protocol::{Call, Hello, ServerMessage, access::Redeem, api, hall::Listing};
use portside_rules::{
    combat::{Order, Profile},
    text::Name,
    village::NpcCopy,
};
use schemars::{SchemaGenerator, json_schema};

fn main() {
    let mut generator = SchemaGenerator::default();
    let messages = [
        generator.subschema_for::<Hello>(),
        generator.subschema_for::<Redeem>(),
        generator.subschema_for::<Call>(),
        generator.subschema_for::<ServerMessage>(),
    ];
    // The API's types are only among the definitions.
    generator.subschema_for::<(
        api::Game,
        Listing<api::LiveGame>,
        api::Player,
        api::Top,
        api::Tournament,
        api::Invitation,
        api::Setup,
    )>();
    generator
        .subschema_for::<(api::Upload<NpcCopy>, api::Upload<Profile>, api::Upload<Order<Name>>)>();
    let schema = json_schema!({
        "$schema": generator.settings().meta_schema,
        "title": "Message",
        "description": "One message of Portside's protocol, in JSON. A later server may add variants and fields.",
        "anyOf": messages,
        "$defs": generator.take_definitions(true),
    });
    if std::env::args().any(|argument| argument == "--markdown") {
        print!("{}", markdown::page(&schema.as_value()["$defs"]));
    } else {
        println!("{:#}", schema.as_value());
    }
}
