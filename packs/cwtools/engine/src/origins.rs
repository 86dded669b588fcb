//! Leads from an offset in expanded text back to where it was typed.
//!
//! Offsets below a file's length are its own. Each expansion gets a fresh range after those.

use pdx_script::Sym;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Piece {
    pub(crate) start: u32,
    /// Empty for an argument, whose `offset` is again one of the file's, own or expanded.
    pub(crate) template: Sym,
    pub(crate) offset: u32,
    /// Of the outermost call.
    pub(crate) call: u32,
}

#[derive(Default)]
pub(crate) struct Origins(pub(crate) Vec<Piece>);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Origin {
    /// In the file itself: the text, or else the call that brought it in.
    pub(crate) offset: u32,
    pub(crate) template: Option<(Sym, u32)>,
}

impl Origins {
    pub(crate) fn resolve(&self, mut offset: u32) -> Origin {
        while let Some(piece) =
            self.0[..self.0.partition_point(|piece| piece.start <= offset)].last()
        {
            let within = piece.offset + (offset - piece.start);
            if !piece.template.is_empty() {
                return Origin { offset: piece.call, template: Some((piece.template, within)) };
            }
            offset = within;
        }
        Origin { offset, template: None }
    }

    pub(crate) fn is_expanded(&self, offset: u32) -> bool {
        self.0.first().is_some_and(|piece| piece.start <= offset)
    }
}
