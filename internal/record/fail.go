package record

import "fmt"

// Fail returns a Failure whose Detail is formatted as by fmt.Sprintf.
func Fail(reason Reason, format string, args ...any) *Failure {
	return &Failure{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}
