import type { components, operations } from "../../generated/schema";

type Schemas = components["schemas"];

export type AuditEntry = Schemas["Page_AuditEntry"]["items"][number];
export type Budget = Schemas["QuotaUsage"];
export type Campaign = Schemas["Campaign"];
export type CampaignBody = Schemas["CampaignBody"];
export type CampaignPhase = Schemas["CampaignPhase"];
export type CampaignPlan = Schemas["CampaignPlan"];
export type CampaignResource = Schemas["CampaignResource"];
export type CampaignSummary = Schemas["CampaignSummary"];
export type Change = Schemas["Change"];
export type Cost = Schemas["Cost"];
export type Diagnosis = Schemas["Diagnosis"];
export type Drift = Schemas["Drift"];
export type DriftState = Schemas["DriftState"];
export type Fault = Schemas["Fault"];
export type FieldChange = Schemas["FieldChange"];
export type FileChange = Schemas["FileChange"];
export type Fleet = Schemas["Fleet"];
export type FleetGroup = Schemas["FleetGroup"];
export type HandoverStep = Schemas["HandoverStep"];
export type Health = Schemas["Health"];
export type HistoryEntry = Schemas["HistoryEntry"];
export type Intent = Schemas["Draft"];
export type Issuer = Schemas["Login"]["oidc"][number];
export type Me = Schemas["Me"];
export type MemberState = Schemas["MemberState"];
export type News = Schemas["News"];
export type Observation = Schemas["Observation"];
export type PartAction = Schemas["PartAction"];
export type PartChange = Schemas["PartChange"];
export type PartField = Schemas["PartField"];
export type Phase = Schemas["Phase"];
export type Plan = Schemas["Plan"];
export type PlannedResource = Schemas["PlannedResource"];
export type Preview = Schemas["Preview"];
export type Pricing = Schemas["Pricing"];
export type Problem = Schemas["Problem"];
export type Product = Schemas["ProductDetail"];
export type ProductSummary = Schemas["ProductSummary"];
export type Prospect = Schemas["Prospect"];
export type Repository = Schemas["Repository"];
export type Request = Schemas["Request"];
export type RequestBody = Schemas["RequestBody"];
export type Resource = Schemas["ResourceDetail"];
export type ResourceId = Schemas["ResourceId"];
export type ResourceSummary = Schemas["ResourceSummary"];
export type TreeNode = Schemas["TreeNode"];

export type QueryOf<Operation extends keyof operations> = NonNullable<
  operations[Operation]["parameters"]["query"]
>;
