package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pointmsd/pointmsd/model"
)

// partIDs lists, for each class, the label that its files give each of its parts.
type partIDs [][]int32

// readParts fills Categories from parts.txt, whose lines are "id category part". Without that file it returns nil.
func (s *Set) readParts(dir string) (partIDs, error) {
	rows, err := lines(dir, "parts.txt")
	if len(rows) == 0 {
		return nil, err
	}
	ids := s.emptyCategories()
	for _, row := range rows {
		fields := strings.Fields(row)
		id, err := strconv.ParseInt(fields[0], 10, 32)
		if err != nil || len(fields) < 3 {
			return nil, fmt.Errorf("parts.txt: %q is not \"id category part\"", row)
		}
		if class := slices.Index(s.Classes, fields[1]); class >= 0 {
			ids[class] = append(ids[class], int32(id))
			s.Categories[class].Parts = append(s.Categories[class].Parts, strings.Join(fields[2:], " "))
		}
	}
	return ids, nil
}

func (s *Set) emptyCategories() partIDs {
	for _, name := range s.Classes {
		s.Categories = append(s.Categories, model.Category{Name: name})
	}
	return make(partIDs, len(s.Classes))
}

// localize turns a file's labels into positions among ids, which come from the named list. Negative labels become -1.
func localize(labels, ids []int32, list string) error {
	for i, id := range labels {
		if labels[i] = int32(slices.Index(ids, id)); labels[i] < 0 && id >= 0 {
			return fmt.Errorf("point %d has label %d, which %s does not give it", i, id, list)
		}
	}
	return nil
}
