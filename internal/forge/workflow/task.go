package workflow

import "strings"

// Task is what one use of the action does. Its value is the choice as the form shows it.
type Task string

// The tasks. Run is that of every trigger but the form.
const (
	Run             Task = "Run"
	ReadNow         Task = "Read now"
	AddPage         Task = "Add a page"
	AddClaim        Task = "Add or mend a claim"
	RecordCheck     Task = "Record a check"
	GetBrief        Task = "Get the brief"
	AcceptBaselines Task = "Accept all baselines"
	SendTest        Task = "Send a test message"
)

// NoResult is what the form's result field holds until someone chooses. A choice field always has a value, and a
// check must not pass by default.
const NoResult = "not chosen"

// FormTasks returns the choices of the form, in its order.
func FormTasks() []Task {
	return []Task{ReadNow, AddPage, AddClaim, RecordCheck, GetBrief, AcceptBaselines, SendTest}
}

// InputVariable returns the environment variable in which action.yml hands one of its inputs to the program.
func InputVariable(input string) string { return "FINEPRINT_INPUT_" + strings.ToUpper(input) }
