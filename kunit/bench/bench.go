// SPDX-License-Identifier: GPL-2.0

// Bench does in Go what the benchmark module does in C. It uses the same names
// and times the work in the same way.
package main

import (
	"fmt"
	"log"
	"math"
	"time"
)

const (
	batchTime    = 100 * time.Microsecond
	batchCalls   = 4
	benchTime    = 20 * time.Millisecond
	benchBatches = 3
	failed       = -1
)

type object struct {
	size     int
	released int
	nowhere  *int
}

type bench struct {
	name                   string
	run                    func(*object) int
	size, result, released int
}

//go:noinline
func work(obj *object) int { return 0 }

//go:noinline
func release(obj *object) { obj.released++ }

//go:noinline
func dereference(obj *object) int { return *obj.nowhere }

//go:noinline
func raiseConstant(obj *object) int { panic("the device is gone") }

//go:noinline
func raiseFormatted(obj *object) int {
	panic(fmt.Sprintf("port %d of %s is gone", obj.size, "the device"))
}

//go:noinline
func raiseBelow(obj *object, frames int) int {
	defer release(obj)
	if frames > 1 {
		return raiseBelow(obj, frames-1)
	}
	return raiseConstant(obj)
}

func empty(obj *object) int { return 0 }

func noneByHand(obj *object) int { return work(obj) }

func armed(obj *object) (ret int) {
	defer func() {
		if recover() != nil {
			ret = failed
		}
	}()
	return work(obj)
}

func oneByHand(obj *object) int {
	ret := work(obj)
	release(obj)
	return ret
}

func oneDefer(obj *object) int {
	defer release(obj)
	return work(obj)
}

func threeByHand(obj *object) int {
	ret := work(obj)
	release(obj)
	release(obj)
	release(obj)
	return ret
}

func threeDefers(obj *object) int {
	defer release(obj)
	defer release(obj)
	defer release(obj)
	return work(obj)
}

func loopByHand(obj *object) int {
	ret := work(obj)
	for range obj.size {
		release(obj)
	}
	return ret
}

func loopDefers(obj *object) int {
	for range obj.size {
		defer release(obj)
	}
	return work(obj)
}

func panicConstant(obj *object) (ret int) {
	defer func() {
		if recover() != nil {
			ret = failed
		}
	}()
	return raiseConstant(obj)
}

func panicFormatted(obj *object) (ret int) {
	defer func() {
		if recover() != nil {
			ret = failed
		}
	}()
	return raiseFormatted(obj)
}

func panicFrames(obj *object) (ret int) {
	defer func() {
		if recover() != nil {
			ret = failed
		}
	}()
	return raiseBelow(obj, obj.size)
}

func nullPlain(obj *object) (ret int) {
	defer func() {
		if recover() != nil {
			ret = failed
		}
	}()
	return dereference(obj)
}

var benches = []bench{
	{"empty", empty, 0, 0, 0},
	{"none_by_hand", noneByHand, 0, 0, 0},
	{"armed", armed, 0, 0, 0},
	{"one_by_hand", oneByHand, 0, 0, 1},
	{"one_defer", oneDefer, 0, 0, 1},
	{"three_by_hand", threeByHand, 0, 0, 3},
	{"three_defers", threeDefers, 0, 0, 3},
	{"loop_by_hand_8", loopByHand, 8, 0, 8},
	{"loop_defers_8", loopDefers, 8, 0, 8},
	{"panic_constant", panicConstant, 0, failed, 0},
	{"panic_formatted", panicFormatted, 42, failed, 0},
	{"panic_frames_10", panicFrames, 10, failed, 10},
	{"null_plain", nullPlain, 0, failed, 0},
}

//go:noinline
func timeBatch(run func(*object) int, obj *object, calls int) time.Duration {
	start := time.Now()
	for range calls {
		run(obj)
	}
	return time.Since(start)
}

// measure returns the time per call of the fastest batch. That batch has no
// garbage collection in it, which favours Go.
func measure(b bench) float64 {
	obj := &object{size: b.size}
	if result := b.run(obj); result != b.result || obj.released != b.released {
		log.Fatalf("%s returned %d after %d releases", b.name, result, obj.released)
	}

	calls := batchCalls
	for min(timeBatch(b.run, obj, calls), timeBatch(b.run, obj, calls)) < batchTime {
		calls *= 2
	}
	best, start := time.Duration(math.MaxInt64), time.Now()
	for n := 0; n < benchBatches || time.Since(start) < benchTime; n++ {
		best = min(best, timeBatch(b.run, obj, calls))
	}
	return float64(best) / float64(calls)
}

func main() {
	for _, b := range benches {
		fmt.Printf("go: %s %.2f ns\n", b.name, measure(b))
	}
}
