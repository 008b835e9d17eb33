use super::{Request, Resources, site::Site};
use crate::ir::Value;
impl<'b> Resources<'b> {
    pub(super) fn transfer_formatted(
        &mut self,
        _site: &Site<'b>,
        request: &Request<'b>,
        _format: Option<u16>,
        _d16: bool,
    ) -> Value {
        let reason = "buffer formats are not converted";
        self.refusal =
            Some(crate::Error::new(crate::ErrorKind::Unsupported, crate::Phase::Compile, reason));
        self.b.vector(&[Value::ZERO; 4][..request.ty.word_count().max(1)])
    }
}
