//! Running a program that gives a key.

pub fn output_of(command: &duct::Expression) -> Result<String, String> {
    let done = command.stdout_capture().stderr_capture().unchecked().run().map_err(|error| error.to_string())?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if done.status.success() { Ok(text(&done.stdout)) } else { Err(format!("{} {}", done.status, text(&done.stderr))) }
}
