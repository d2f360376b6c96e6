import { Chip, Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import {
  Box,
  Boxes,
  Database,
  HardDrive,
  type LucideIcon,
  Network,
  PackageOpen,
  SearchX,
  Zap,
} from "lucide-react";
import { Link } from "react-router";

import { useCatalog } from "../api/queries";
import type { ProductSummary } from "../api/types";
import { formLink } from "../links";
import { ApplyButton } from "../request/RequestsPage";
import { useRight } from "../session/me";
import { Empty } from "../ui/Empty";
import { SearchBox, useFilters } from "../ui/filters";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";
import { Notice } from "../ui/Notice";
import { Pill } from "../ui/Pill";
import { counted } from "../ui/words";
import classes from "./catalog.module.css";
import { IntentBox } from "./IntentBox";

const MOST_TAGS = 12;
const ICON_OF_TAG: [string, LucideIcon][] = [
  ["database", Database],
  ["cache", Zap],
  ["storage", HardDrive],
  ["compute", Boxes],
  ["network", Network],
];

export function CatalogPage() {
  const catalog = useCatalog();
  return (
    <>
      <Heading title="Catalog" actions={<ApplyButton />}>
        Choose a product. Your request becomes a pull request, and is followed until it is ready.
      </Heading>
      {useRight("request") && <IntentBox />}
      <Loaded query={catalog}>
        {({ products, broken }) => (
          <>
            <Products products={products} />
            {broken.length > 0 && (
              <Notice tone="warn">
                <details>
                  <summary>{counted(broken.length, "definition")} could not be offered</summary>
                  {broken.map(({ origin, message }, at) => (
                    <Text key={at} size="sm" mt="xs">
                      <span className="mono">{origin}</span>: {message}
                    </Text>
                  ))}
                </details>
              </Notice>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function mentions({ title, id, description, aliases, tags, controlPlane }: ProductSummary, words: string) {
  const text = [title, id, description, controlPlane, ...aliases, ...tags].join(" ").toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

function commonTags(products: ProductSummary[]) {
  const counts = new Map<string, number>();
  for (const tag of products.flatMap((it) => it.tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  const telling = [...counts].filter(([, count]) => count < products.length).sort((a, b) => b[1] - a[1]);
  return telling.slice(0, MOST_TAGS).map(([tag]) => tag);
}

function Products({ products }: { products: ProductSummary[] }) {
  const { filters, change } = useFilters(["q", "tag"]);
  if (products.length === 0) {
    return (
      <Empty icon={PackageOpen} title="No product is on offer">
        Products come from the control plane’s XRDs, as far as your grants cover them.
      </Empty>
    );
  }
  const { q = "", tag } = filters;
  const found = products.filter((it) => mentions(it, q) && (!tag || it.tags.includes(tag)));
  const hasPlanes = products.some((it) => it.controlPlane !== products[0]?.controlPlane);
  return (
    <>
      <Group gap={6} mt="xs">
        <SearchBox label="Search the catalog" value={q} onChange={(q) => change({ q })} />
        {[...new Set([...commonTags(products), ...(tag ? [tag] : [])])].map((it) => (
          <Chip
            key={it}
            size="xs"
            variant="outline"
            checked={it === tag}
            onChange={(isOn) => change({ tag: isOn ? it : undefined })}
          >
            {it}
          </Chip>
        ))}
      </Group>
      {found.length === 0 && <Empty icon={SearchX} title="No product matches" />}
      <div className={classes.cards}>
        {found.map((it) => (
          <Card key={`${it.controlPlane}/${it.id}`} product={it} showsPlane={hasPlanes} />
        ))}
      </div>
    </>
  );
}

function Card({ product, showsPlane }: { product: ProductSummary; showsPlane: boolean }) {
  const [, Icon] = ICON_OF_TAG.find(([tag]) => product.tags.includes(tag)) ?? ["", Box];
  return (
    <Link to={formLink(product.id, product.controlPlane)} className={classes.card}>
      <Group gap="sm" wrap="nowrap">
        <ThemeIcon variant="light" size={38}>
          <Icon size={19} />
        </ThemeIcon>
        <Stack gap={0}>
          <Title order={2}>{product.title}</Title>
          <Text size="xs" c="dimmed">
            {product.apiVersion}
          </Text>
        </Stack>
      </Group>
      <Text size="sm" c="dimmed" lineClamp={3}>
        {product.description}
      </Text>
      <Group gap={4} mt="auto">
        {showsPlane && <Pill tone="busy">on {product.controlPlane}</Pill>}
        {product.tags.map((tag) => (
          <Pill key={tag}>{tag}</Pill>
        ))}
      </Group>
    </Link>
  );
}
