use std::time::Duration;

use forge_host::*;

async fn sh(line: &str, seconds: f32) -> Finished {
    let launcher = Launcher::new(["HOME".into()]);
    launcher.run(&Program::shell(line, "/"), Duration::from_secs_f32(seconds), 2000).await.unwrap()
}

async fn is_gone(pid: &str) -> bool {
    let probe = format!(
        "for i in 1 2 3 4 5 6 7 8 9 10; do ps -o stat= -p {pid} | grep -qv Z || exit 0; sleep 0.2; done; exit 1"
    );
    sh(&probe, 20.0).await.succeeded()
}

#[tokio::test]
async fn a_child_has_no_input_no_terminal_and_no_hidden_variables() {
    let done = sh("cat; echo \"home=$HOME\" >&2; (: </dev/tty) 2>/dev/null || exit 7", 20.0).await;
    assert_eq!((done.ending, done.stdout.as_str()), (Ending::Exited(7), "home=\n"));
}

#[tokio::test]
async fn a_background_process_neither_holds_up_nor_outlives_its_command() {
    let done = sh("sleep 600 & echo $!", 60.0).await;
    assert!(done.succeeded());
    assert!(is_gone(done.stdout.trim()).await);
}

#[tokio::test]
async fn a_command_that_ignores_the_deadline_is_killed() {
    let done = sh("trap '' TERM; sleep 600 & echo $!; wait", 0.5).await;
    assert!(matches!(done.ending, Ending::TimedOut(_)));
    assert!(is_gone(done.stdout.trim()).await);
}

#[tokio::test]
async fn huge_output_keeps_its_head_and_tail() {
    let done = sh("echo first; yes ✓ | head -c 50000000; echo; echo last", 60.0).await;
    let output = done.output(1000);
    assert!(output.starts_with("first\n✓") && output.ends_with("last") && output.len() < 1100, "{output}");
}
