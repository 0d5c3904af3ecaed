// SPDX-License-Identifier: GPL-2.0

// The twin of fuzz.h and runtime.c.  The generated programs are appended to it.
// Outside a module, Go would treat panic(nil) as it did before 1.21.
//
//go:debug panicnil=0
package main

import (
	"fmt"
	"runtime"
	"strings"
)

const inputs = 4

type program struct {
	seed uint64
	main func(x int32) int32
}

var (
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
			trace = nil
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
