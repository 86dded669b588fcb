//! The attributes `#[tool]`, `#[prompt]` and `#[resource]`. Use them through `trw-pack`.

use proc_macro::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprLit, Ident, ItemFn, Lit, LitStr, Meta, Token, parse_macro_input};

/// Makes a function a tool: its name is the tool's, its doc comment is what the model reads, and
/// its one argument's type gives the input schema.
///
/// `#[tool]` only reads. `#[tool(record)]` may write to the run, its evidence and the memory.
/// `#[tool(plan)]` returns a `Plan` for the host to apply.
#[proc_macro_attribute]
pub fn tool(effect: TokenStream, function: TokenStream) -> TokenStream {
    let effect = parse_macro_input!(effect as Option<Ident>);
    let function = parse_macro_input!(function as ItemFn);
    let (effect, reply) = match effect {
        None => (quote!(Read), quote!(IntoReply::into_reply)),
        Some(word) if word == "record" => (quote!(Record), quote!(IntoReply::into_reply)),
        Some(word) if word == "plan" => (quote!(Plan), quote!(plan_reply)),
        Some(word) => return refuse(&word, "write #[tool], #[tool(record)] or #[tool(plan)]"),
    };
    let name = &function.sig.ident;
    let kind = quote!(Tool(sdk::Effect::#effect, || sdk::schema_of(super::#name)));
    entry(
        &function,
        1,
        &kind,
        &quote!(|arguments| sdk::#reply(sdk::invoke(super::#name, arguments)?)),
    )
}

/// Makes a function a prompt, which the user picks in their client. It takes one struct of strings,
/// and returns the prompt's text.
#[proc_macro_attribute]
pub fn prompt(_: TokenStream, function: TokenStream) -> TokenStream {
    let function = parse_macro_input!(function as ItemFn);
    let name = &function.sig.ident;
    let call = quote!(|arguments| sdk::text_reply(sdk::invoke(super::#name, arguments)?));
    entry(&function, 1, &quote!(Prompt(|| sdk::schema_of(super::#name))), &call)
}

/// Makes a function a resource: `#[resource("notes://today", "text/markdown")]`. It takes nothing,
/// and returns the resource's text.
#[proc_macro_attribute]
pub fn resource(address: TokenStream, function: TokenStream) -> TokenStream {
    let address =
        parse_macro_input!(address with Punctuated::<LitStr, Token![,]>::parse_terminated);
    let function = parse_macro_input!(function as ItemFn);
    let name = &function.sig.ident;
    let [uri, media_type] = address.iter().collect::<Vec<_>>()[..] else {
        return refuse(name, r#"write #[resource("scheme://path", "text/plain")]"#);
    };
    let kind = quote!(Resource { uri: #uri, media_type: #media_type });
    entry(&function, 0, &kind, &quote!(|_| sdk::text_reply(super::#name()?)))
}

fn entry(
    function: &ItemFn,
    inputs: usize,
    kind: &impl ToTokens,
    call: &impl ToTokens,
) -> TokenStream {
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let description = doc_comment(function);
    if description.is_empty() {
        return refuse(name, "this needs a doc comment: it is picked by that");
    }
    if function.sig.inputs.len() != inputs {
        return refuse(
            name,
            "a tool or a prompt takes one struct of arguments, and a resource none",
        );
    }
    // A module shares the function's name without a clash, so one path names both.
    quote! {
        #function

        #[doc(hidden)]
        #visibility mod #name {
            use ::trw_pack::__private as sdk;

            pub(crate) const ENTRY: sdk::Entry = sdk::Entry {
                name: stringify!(#name),
                description: #description,
                kind: sdk::Kind::#kind,
                call: #call,
            };
        }
    }
    .into()
}

fn refuse(at: &Ident, message: &str) -> TokenStream {
    Error::new(at.span(), message).into_compile_error().into()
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
