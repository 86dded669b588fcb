//! The `#[tool]` attribute. Use it through `trw-pack`.

use proc_macro::TokenStream;
use quote::quote;
use syn::{Error, Expr, ExprLit, Ident, ItemFn, Lit, Meta, parse_macro_input};

/// Makes a function a tool: its name is the tool's, its doc comment is what the model reads, and
/// its one argument's type gives the input schema.
///
/// `#[tool]` only reads. `#[tool(record)]` may write to the run, its evidence and the memory.
#[proc_macro_attribute]
pub fn tool(effect: TokenStream, function: TokenStream) -> TokenStream {
    let effect = parse_macro_input!(effect as Option<Ident>);
    let function = parse_macro_input!(function as ItemFn);
    expand(effect, &function).unwrap_or_else(|error| error.into_compile_error().into())
}

fn expand(effect: Option<Ident>, function: &ItemFn) -> syn::Result<TokenStream> {
    let effect = match effect {
        None => quote!(Read),
        Some(word) if word == "record" => quote!(Record),
        Some(word) => return Err(Error::new(word.span(), "write #[tool] or #[tool(record)]")),
    };
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let description = doc_comment(function);
    if description.is_empty() {
        return Err(Error::new(name.span(), "a tool needs a doc comment: the model picks by it"));
    }
    if function.sig.inputs.len() != 1 {
        return Err(Error::new(name.span(), "a tool takes one struct that holds its arguments"));
    }
    // A module shares the function's name without a clash, so one path names both.
    Ok(quote! {
        #function

        #[doc(hidden)]
        #visibility mod #name {
            pub(crate) const TOOL: ::trw_pack::__private::Tool = ::trw_pack::__private::Tool {
                name: stringify!(#name),
                description: #description,
                effect: ::trw_pack::__private::Effect::#effect,
                schema: || ::trw_pack::__private::schema_of(super::#name),
                call: |arguments| ::trw_pack::__private::invoke(super::#name, arguments),
            };
        }
    }
    .into())
}

fn doc_comment(function: &ItemFn) -> String {
    let lines = function.attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        },
        _ => None,
    });
    lines.collect::<Vec<_>>().join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
