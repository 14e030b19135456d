// Typed round trips, a transaction with an error in it, and a dequeue, through lib/pq.
package main

import (
	"database/sql"
	"fmt"
	"os"
	"time"

	"github.com/lib/pq"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	db := must(sql.Open("postgres", "sslmode=disable"))
	moment := time.Date(2026, 1, 31, 1, 2, 3, 4000, time.UTC)
	must(db.Exec("INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
		int64(1)<<40, "Zoë's", "12.50", 0.1, true, moment, moment, moment, []byte{0, 255}, `{"a": 1}`))
	var (
		n                 int64
		text, price, doc  string
		real              float64
		flag              bool
		day, plain, zoned time.Time
		blob              []byte
	)
	must(0, db.QueryRow("SELECT * FROM t WHERE n = $1", int64(1)<<40).
		Scan(&n, &text, &price, &real, &flag, &day, &plain, &zoned, &blob, &doc))
	if got := fmt.Sprint(n, text, price, real, flag, day.Day(), plain.Equal(moment), zoned.Equal(moment), blob, doc); got !=
		`1099511627776Zoë's12.500.1 true 31 true true [0 255]{"a": 1}` {
		panic(got)
	}

	tx := must(db.Begin())
	_, first := tx.Exec("INSERT INTO t (n) VALUES ($1)", n)
	_, second := tx.Exec("SELECT 1")
	fmt.Println(first.(*pq.Error).Code, second.(*pq.Error).Code)
	must(0, tx.Rollback())

	tx = must(db.Begin())
	must(0, tx.QueryRow(os.Getenv("TAKE")).Scan(&n))
	must(0, tx.Commit())
	fmt.Println(n)
}
