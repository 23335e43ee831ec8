import "./overview.css";
import type { Page } from "../page";
import { pageHead } from "../ui/parts";

export const overviewPage: Page = async ({ project }) => ({
  title: project.name,
  head: pageHead(project.name),
  content: [],
});
