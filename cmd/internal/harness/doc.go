// Package harness drives the real freegent binary as a user would: in a
// throwaway folder and home, against a scripted model, with or without a terminal.
//
//	p := harness.New(t, mockmodel.Call("read", mockmodel.Args{"path": "a.txt"}), mockmodel.Text("It greets."))
//	p.Write("a.txt", "hello\n")
//
//	p.Agent("-m", "what is in a.txt?").WantExit(0).WantStdout("It greets.")
//
//	screen := p.Screen()
//	screen.Submit("what is in a.txt?")
//	screen.WaitFor("It greets.")
//	screen.Quit()
//
// A helper that can't do its job ends the test, so none returns an error. Every
// wait is for a condition, and all that a test starts ends with it. A program
// that is no test gets a T from Do.
package harness
