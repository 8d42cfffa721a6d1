//! The errors of libraries, in words.

/// An error with its causes, since the outermost seldom says what happened.
pub fn explained(error: &(dyn std::error::Error + 'static)) -> String {
    let mut causes: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    causes.dedup_by(|inner, outer| outer.contains(inner.as_str()));
    causes.join(": ")
}
