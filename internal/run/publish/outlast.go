package publish

import (
	"context"
	"time"
)

// timeToSave is how long an interrupted command goes on saving. GitHub ends a cancelled step after 7.5 s.
const timeToSave = 7 * time.Second

// Outlast returns the context for saving what a command has done. It ends a while after stop.
func Outlast(stop context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	forget := context.AfterFunc(stop, func() { time.AfterFunc(timeToSave, cancel) })
	return ctx, func() {
		forget()
		cancel()
	}
}
