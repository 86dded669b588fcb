//! Generated from `wit/`.

wit_bindgen::generate!({
    path: "../../wit",
    world: "pack",
    pub_export_macro: true,
    export_macro_name: "export_component",
    default_bindings_module: "trw_pack::__private",
});
