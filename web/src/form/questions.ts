// What a sentence left open. It is part of the draft, which cannot be submitted until all is answered.

import type { Fault, Intent } from "../api/types";
import { pathOf } from "./faults";
import { deepEquals, type Fields, valueAt } from "./json";

export interface Asked {
  /** Those that no button has answered. */
  questions: Intent["questions"];
  ignored: string[];
  /** The draft as the sentence filled it in. */
  start: Fields;
}

export const askedBy = ({ questions, ignored }: Intent, start: Fields): Asked => ({
  questions,
  ignored,
  start,
});

/** The field whose input answers a question. A Composition and a list are each one value. */
export const answeredAt = (field: string) => field.replace(/^(composition)\..*|\[\d+\].*/, "$1");

/** A question is also answered by editing its field. */
export function openQuestions({ questions, start }: Asked, draft: Fields) {
  return questions.filter(({ field }) => {
    const path = pathOf(answeredAt(field));
    return deepEquals(valueAt(draft, path), valueAt(start, path));
  });
}

export const unanswered = (asked: Asked | undefined, draft: Fields): Fault[] =>
  (asked ? openQuestions(asked, draft) : []).map(({ field }) => ({
    field: answeredAt(field),
    code: "required",
    message: "answer the question about this",
  }));
