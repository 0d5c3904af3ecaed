// SPDX-License-Identifier: GPL-2.0

// What fuzz.h and runtime.c give to generated programs, in Go.  The directive
// is needed because, outside a module, Go treats panic(nil) as it did before 1.21.
//
//go:debug panicnil=0
package main

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
)

const inputs = 4

type program struct {
	seed uint64
	main func(x int32) int32
}

var (
	input   int32
	trace   []byte
	nowhere *int32
	zero    int32
	empty   []int32
)

func note(value int32) {
	trace = fmt.Appendf(trace, " %d", value)
}

func describe(p any) string {
	switch p := p.(type) {
	case nil:
		return "nil"
	case int:
		return fmt.Sprint("panic", p)
	case *runtime.PanicNilError:
		return "panicnil"
	case runtime.Error:
		switch text := p.Error(); {
		case strings.Contains(text, "nil pointer"):
			return "null"
		case strings.Contains(text, "divide"):
			return "divide"
		case strings.Contains(text, "out of range"):
			return "bounds"
		}
	}
	return fmt.Sprint(p)
}

func seen(p any) {
	trace = fmt.Append(trace, " ", describe(p))
}

func fail(how int32) {
	switch how {
	case 0, 1:
		note(*nowhere)
	case 2:
		note(how / zero)
	case 3:
		note(empty[how])
	case 4:
		panic(nil)
	}
}

func panic_if(condition bool, id int) {
	if condition {
		panic(id)
	}
}

func error_if(condition bool, id int32) int32 {
	if condition {
		return -id
	}
	return 0
}

// The errno that kdefer gives to each kind of run-time error.
var errnos = map[string]syscall.Errno{
	"null":     syscall.EFAULT,
	"divide":   syscall.EDOM,
	"bounds":   syscall.ERANGE,
	"panicnil": syscall.EINVAL,
}

func recover_errno[T int8 | int16 | int32 | int64](result *T) {
	switch p := recover().(type) {
	case nil:
	case int:
		*result = -T(p)
	default:
		*result = -T(errnos[describe(p)])
	}
}

func try(fn func(x int32) int32, x int32) (result int32) {
	var p any
	func() {
		defer func() { p = recover() }()
		result = fn(x)
	}()
	seen(p)
	return
}

func raise(id int) { panic(id) }

func leave() { runtime.Goexit() }

func scale(r *int32, add int32) { *r = *r*3 + add }

func rescue() { seen(recover()) }

func relay() {
	p := recover()
	seen(p)
	again(p)
}

func again(p any) {
	if p != nil {
		panic(p)
	}
}

func main() {
	for _, program := range programs {
		for x := range int32(inputs) {
			done := make(chan bool)
			input, trace = x, nil
			go func() {
				defer close(done)
				note(try(program.main, x))
				trace = append(trace, " returned"...)
			}()
			<-done
			fmt.Printf("trace %d x=%d:%s\n", program.seed, x, trace)
		}
	}
}
