//! Exports ordinary functions, and uses nothing but WASI.

#![cfg(target_arch = "wasm32")]
#![expect(unsafe_code, reason = "the generated exports")]

use exports::example::plain::shapes::{self, Drawing};
use wasip2::http::outgoing_handler::handle;
use wasip2::http::types::{Fields, OutgoingRequest, Scheme};

wit_bindgen::generate!({
    inline: "
        package example:plain@1.0.0;

        interface shapes {
            enum colour { red, dark-blue }
            variant shape { dot, circle(f32), line(tuple<s8, s8>) }
            record drawing { title: option<string>, pen-colour: colour, shapes: list<shape>, mark: char }
            reverse: func(drawing: drawing) -> drawing;
        }

        world plain {
            export shapes;
            export divide: func(dividend: s64, by: option<u8>) -> result<s64, string>;
            export read-file: func(path: string) -> result<string, string>;
            export fetch-status: func(authority: string) -> result<u16, string>;
        }
    ",
});

struct Plain;

impl shapes::Guest for Plain {
    fn reverse(mut drawing: Drawing) -> Drawing {
        drawing.shapes.reverse();
        drawing
    }
}

impl Guest for Plain {
    fn divide(dividend: i64, by: Option<u8>) -> Result<i64, String> {
        dividend.checked_div(by.unwrap_or(2).into()).ok_or_else(|| "division by zero".into())
    }

    fn read_file(path: String) -> Result<String, String> {
        std::fs::read_to_string(path).map_err(|error| error.to_string())
    }

    fn fetch_status(authority: String) -> Result<u16, String> {
        let request = OutgoingRequest::new(Fields::new());
        request.set_scheme(Some(&Scheme::Http)).unwrap();
        request.set_authority(Some(&authority)).unwrap();
        request.set_path_with_query(Some("/")).unwrap();
        let pending = handle(request, None).map_err(|error| error.to_string())?;
        pending.subscribe().block();
        pending
            .get()
            .unwrap()
            .unwrap()
            .map(|response| response.status())
            .map_err(|error| error.to_string())
    }
}

export!(Plain);
