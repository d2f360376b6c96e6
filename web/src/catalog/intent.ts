import { useLocation } from "react-router";

import type { Intent, ProductSummary, RequestBody } from "../api/types";
import { formLink, resourceLink } from "../links";

/** The page that takes a drafted request further. None while it is unclear what the draft is about. */
export function pageFor({ request, questions }: Intent, products: ProductSummary[]) {
  const { action, controlPlane, product, namespace, name }: RequestBody = request ?? {};
  if (!product || questions.some((it) => it.field === "action")) return undefined;
  if (!action || action === "create") return formLink(product, controlPlane);
  const isNamespaced = products.find((it) => it.id === product)?.namespaced ?? true;
  if (!name || (isNamespaced && !namespace)) return undefined;
  return resourceLink(
    { controlPlane: controlPlane ?? "", product, namespace, name },
    action === "update" ? "/change" : "",
  );
}

/** The draft that led to this page, if one did. */
export const useIntent = () => (useLocation().state as { intent?: Intent } | null)?.intent;
